title: A more complex target needs more weight decay
topic: 3.7 Weight decay
about: >-
  There is no noise on y here, but the target's order is 15, 30 or 100 and the model's degree
  is 15. What the model cannot express pulls the fit about just as noise would, which is why
  the lecture calls it deterministic noise, and the same cure works. At λ = 0 rare samples
  dominate the mean for the two higher orders, and the run warns about those points.
trials: 12000
data: {type: legendre, n: 30}
model: {type: polynomial, degree: 15}
regularizer: {type: l2, penalize_bias: true}
sweep:
  order: [15, 30, 100]
  lambda: {from: 0, to: 2, points: 101, scale: linear}
figures:
  - {x: lambda, y: eout, by: order, limits: [-0.03, 0.7]}
expect:
  - {claim: At order 15 the best λ is 0,
     metric: lambda, at: {order: 15, lambda: best}, value: 0, within: 0,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: At order 30 the best λ is 0.55,
     metric: lambda, at: {order: 30, lambda: best}, value: 0.55, within: 0.06,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: At order 100 the best λ is 1.10,
     metric: lambda, at: {order: 100, lambda: best}, value: 1.1, within: 0.1,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 0.1 with order 30,
     metric: eout, at: {order: 30, lambda: 0.1}, value: 0.326, within: 0.008,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: The lowest Eout with order 30,
     metric: eout, at: {order: 30, lambda: best}, value: 0.2715, within: 0.006,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 2 with order 30,
     metric: eout, at: {order: 30, lambda: 2}, value: 0.3073, within: 0.007,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 0.1 with order 100,
     metric: eout, at: {order: 100, lambda: 0.1}, value: 0.5868, within: 0.012,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: The lowest Eout with order 100,
     metric: eout, at: {order: 100, lambda: best}, value: 0.4516, within: 0.006,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 2 with order 100,
     metric: eout, at: {order: 100, lambda: 2}, value: 0.4601, within: 0.006,
     source: "Learning From Data, lecture 12, slide 21"}
