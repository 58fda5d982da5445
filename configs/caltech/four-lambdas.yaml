title: A small dose of weight decay cures, an overdose underfits
topic: 3.1 Weight decay
about: >-
  A quartic passes through five noisy points and misses the quadratic behind them. A tiny λ
  all but recovers the target, and larger ones flatten the fit. The points and the target are
  read off Learning From Data, lecture 12, slide 12, in arbitrary units. The monomial basis is
  inferred. The slide labels its last fit λ = 1, but that curve matches λ = 0.1.
data:
  type: function
  formula: 0.6081 + 0.9768*x + 3.6457*x^2
  domain: [-0.6, 0.21]
  rows: [[-0.5307, 1.122], [-0.1752, 0.5802], [-0.0395, 0.5674], [0.074, 0.7549], [0.128, 0.769]]
model: {type: polynomial, degree: 4, basis: monomial}
regularizer: {type: l2, penalize_bias: true}
sweep:
  lambda: [0, 0.0001, 0.01, 0.1, 1]
figures:
  - {type: fits, at: {lambda: [0, 0.0001, 0.01, 0.1]}, limits: [0, 1.5]}
expect:
  - claim: Without a penalty the fit passes through every point
    metric: ein
    at: {lambda: 0}
    below: 1.0e-20
  - claim: That fit is far from the target
    metric: eout
    at: {lambda: 0}
    value: 0.0977
    within: 0.0001
  - claim: λ = 0.0001 cuts Eout about 300-fold
    metric: eout
    at: {lambda: 0.0001}
    value: 0.0003
    within: 0.00005
  - claim: λ = 0.01 is already too much
    metric: eout
    at: {lambda: 0.01}
    value: 0.0077
    within: 0.0001
  - claim: λ = 0.1 underfits
    metric: eout
    at: {lambda: 0.1}
    value: 0.0233
    within: 0.0001
  - claim: λ = 1 underfits further
    metric: eout
    at: {lambda: 1}
    value: 0.0424
    within: 0.0001
