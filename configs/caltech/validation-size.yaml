title: The winner's validation error is optimistic
topic: 7.2 Validation
about: >-
  Each trial holds out K of its rows, fits degrees 2 and 5 to the rest, and keeps the one with the
  lower validation error. That error is biased low, because it made the choice. A larger K shrinks
  the bias but leaves fewer rows to fit, so Eout rises. The slide does not give N, the target's
  order or σ²: 35, 3 and 0.4 are inferred, because its curves then agree. A rare wild fit can lift
  a mean Eout by 0.02, so those checks are wider.
trials: 20000
data: {type: legendre, order: 3, n: 35, noise_variance: 0.4}
model: {type: polynomial}
validation: {method: holdout, refit: false}
sweep:
  size: [5, 10, 15, 20, 24]
  degree: [2, 5]
figures:
  - {x: size, y: [eval, eout], in: selection}
expect:
  - {claim: The winner's Eval at K = 5, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eval, at: {size: 5}, value: 0.4389, within: 0.011}
  - {claim: The winner's Eout at K = 5, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eout, at: {size: 5}, value: 0.5359, within: 0.035}
  - {claim: The winner's Eval at K = 10, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eval, at: {size: 10}, value: 0.4784, within: 0.01}
  - {claim: The winner's Eout at K = 10, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eout, at: {size: 10}, value: 0.5529, within: 0.04}
  - {claim: The winner's Eval at K = 15, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eval, at: {size: 15}, value: 0.5235, within: 0.012}
  - {claim: The winner's Eout at K = 15, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eout, at: {size: 15}, value: 0.5872, within: 0.04}
  - {claim: The winner's Eval at K = 20, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eval, at: {size: 20}, value: 0.6048, within: 0.02}
  - {claim: The winner's Eout at K = 20, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eout, at: {size: 20}, value: 0.6579, within: 0.04}
  - {claim: The winner's Eval at K = 24, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eval, at: {size: 24}, value: 0.7712, within: 0.05}
  - {claim: The winner's Eout at K = 24, source: "Learning From Data, lecture 13, slide 12",
     in: selection, metric: eout, at: {size: 24}, value: 0.8099, within: 0.06}
  - {claim: The winner's Eval is well below its Eout,
     in: selection, metric: eout - eval, at: {size: 5}, above: 0.07}
  - {claim: Holding out more rows costs Eout,
     in: selection, metric: eout, at: {size: 20}, above: {size: 5}}
