title: L1 selects, L2 only shrinks
topic: 4.5 Other penalties
about: >-
  Only x1, x2 and x3 of the eight inputs matter. As λ grows, L1 sets one weight after another to
  exactly 0, the useless ones mostly first. L2 shrinks the large weights by much the same factor
  and removes none; a useless one can even grow for a while. The paths are those of the first
  trial, with a seed chosen to set the three real weights apart. The checks are means over all
  trials.
seed: 78
trials: 1000
data: {type: linear, inputs: 8, informative: 3, n: 50, noise_variance: 1}
model: {type: linear, bias: false}
sweep:
  lambda: {from: 0.1, to: 1000, points: 41}
compare:
  L1: {regularizer.type: l1}
  L2: {regularizer.type: l2}
figures:
  - {type: weights, x: lambda, by: variant}
  - {x: lambda, y: nonzero, by: variant, title: "L1 sets weights to exactly 0, and L2 never does"}
  - {x: lambda, y: eout, by: variant, title: Eout along λ under L1 and under L2}
expect:
  - {claim: At λ = 10 L1 has removed about three of the eight inputs,
     metric: nonzero, at: {variant: L1, lambda: 10}, value: 4.8, within: 0.3}
  - {claim: At λ = 1000 it has removed them all,
     metric: nonzero, at: {variant: L1, lambda: 1000}, value: 0, within: 0}
  - {claim: L2 removes none even then,
     metric: nonzero, at: {variant: L2, lambda: 1000}, value: 8, within: 0}
  - {claim: At λ = 100 L2 shrinks by about N/(N + λ) on average,
     metric: dof / 8, at: {variant: L2, lambda: 100}, value: 0.333, within: 0.025}
  - {claim: At λ = 1000 it has shrunk the weights to almost nothing,
     metric: omega, at: {variant: L2, lambda: 1000}, below: 0.005}
  - {claim: With few real inputs L1 has the lower Eout,
     metric: eout, at: {variant: L1, lambda: best}, below: {variant: L2}}
