title: Overfitting shows in the size of the weights
topic: 1.1 What overfitting is
about: >-
  Degree 8 passes through eight noisy points of sin x, with weights in the hundreds. A cubic has
  small weights, and so has degree 8 under L2; L1 sets six of the eight to 0. The example is from
  a course lecture on L1 and L2 that does not publish its y: these are inferred from the weights
  that its students quote, so matching the L2 weights reproduces nothing. Its L1 strength of 0.01
  is scikit-learn's alpha, which is λ = 0.16 here. It reports four zeros, but that is where
  coordinate descent stops at its default tolerance, short of the optimum.
data:
  type: function
  formula: sin(x)
  domain: [0.2, 1.6]
  rows: [[0.2, 0.175522], [0.4, 0.382278], [0.6, 0.508346], [0.8, 0.840907],
         [1.0, 0.853744], [1.2, 1.248862], [1.4, 0.731382], [1.6, 0.887579]]
model: {type: polynomial, degree: 8, basis: monomial}
compare:
  degree 8: {}
  cubic: {degree: 3}
  L2: {regularizer: {type: l2, lambda: 1}}
  L1: {regularizer: {type: l1, lambda: 0.16}}
figures:
  - {type: weights, x: variant}
  - {type: fits, by: variant, limits: [-0.2, 1.5], title: The four fits to the eight points}
expect:
  - {claim: Degree 8 has huge weights, metric: omega, at: {variant: degree 8}, above: 1000000}
  - {claim: The cubic has small ones, metric: omega, at: {variant: cubic}, below: 2}
  - {claim: So has degree 8 under L2, metric: omega, at: {variant: L2}, below: 0.1}
  - {claim: L2 leaves no weight at 0, metric: nonzero, at: {variant: L2}, value: 9, within: 0}
  - {claim: L1 sets six weights to 0, printed: 4,
     source: "A lecture on L1 and L2, as its students quote it",
     metric: 9 - nonzero, at: {variant: L1}, value: 6, within: 0}
  - {claim: L1 keeps x,
     in: weights, metric: weight, at: {variant: L1, term: x}, value: 0.781, within: 0.001}
  - {claim: L1 keeps a little of x^7,
     in: weights, metric: weight, at: {variant: L1, term: x^7}, value: -0.02, within: 0.001}
  - {claim: The L2 weight of x,
     in: weights, metric: weight, at: {variant: L2, term: x}, value: 0.165, within: 0.001}
  - {claim: The L2 weight of x^4,
     in: weights, metric: weight, at: {variant: L2, term: x^4}, value: 0.075, within: 0.001}
  - {claim: The L2 weight of x^8,
     in: weights, metric: weight, at: {variant: L2, term: x^8}, value: 0.018, within: 0.001}
