title: Shrinking toward a good guess beats shrinking to 0
topic: 4.3 Other penalties
about: >-
  The penalty ‖w − w₀‖² pulls the weights to w₀, and plain weight decay is the guess w₀ = 0.
  The target's weights are 1, 2, −1, −2, 0, 0. A guess near them takes a large λ with little
  bias, so it removes most of the variance. A guess with the wrong signs is worse than 0.
trials: 3000
data: {type: function, formula: 1 + 2*x - x^2 - 2*x^3, n: 15, noise_variance: 0.5}
model: {type: polynomial, degree: 5, basis: monomial}
regularizer: {type: l2, penalize_bias: true}
sweep:
  lambda: {from: 0.01, to: 100, points: 33}
compare:
  toward 0: {}
  good guess: {toward: [0.8, 1.5, -0.7, -1.6, 0, 0]}
  bad guess: {toward: [-0.8, -1.5, 0.7, 1.6, 0, 0]}
baseline: {variant: toward 0}
figures:
  - {x: lambda, y: eout, by: variant, limits: [0.5, 1.5]}
expect:
  - {claim: The good guess beats 0 when each has its best λ,
     metric: eout, at: {variant: good guess, lambda: best}, below: {variant: toward 0}}
  - {claim: The bad guess loses to 0 when each has its best λ,
     metric: eout, at: {variant: bad guess, lambda: best}, above: {variant: toward 0}}
  - {claim: The good guess takes a larger λ,
     metric: lambda, at: {variant: good guess, lambda: best}, above: {variant: toward 0}}
