title: Penalise the high orders, not the low ones
topic: 4.1 Other penalties
about: >-
  The penalty is Σ γ w², with a γ for each order q of the Legendre polynomials. Charging the high
  orders favours smooth fits and works; charging the low ones is worse at its best λ. The matrix
  asks for smoothness directly: its row k gives the mean of L_k times the fit's slope. Plain
  decay, γ = 1, is best of all here, because these targets draw every order's weight alike.
trials: 4000
data: {type: legendre, order: 15, n: 30, noise_variance: 0.5}
model: {type: polynomial, degree: 15}
regularizer: {type: l2, penalize_bias: true}
sweep:
  lambda: [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200]
compare:
  all alike: {}
  γ = q: {importance: q}
  high orders: {importance: 2^q}
  low orders: {importance: 2^-q}
  slope matrix:
    matrix:
      - [0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1]
      - [0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0]
      - [0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1]
      - [0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0]
      - [0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1]
      - [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0]
      - [0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1]
      - [0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 0]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0, 1]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1, 0]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 1]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0]
      - [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]
figures:
  - {x: lambda, y: eout, at: {variant: [low orders, high orders]}, limits: [0.6, 2.2]}
  - {x: lambda, y: eout, by: variant, limits: [0.6, 2.2],
     title: Five ways to spread the penalty over the orders}
expect:
  - {claim: Charging high orders beats charging low ones when each has its best λ,
     metric: eout, at: {variant: high orders, lambda: best}, below: {variant: low orders}}
  - {claim: So does the smoothness matrix,
     metric: eout, at: {variant: slope matrix, lambda: best}, below: {variant: low orders}}
  - {claim: Plain decay suits these targets best,
     metric: eout, at: {variant: all alike, lambda: best}, below: {variant: γ = q}}
  - {claim: The lowest Eout with γ = q,
     metric: eout, at: {variant: γ = q, lambda: best}, value: 0.772, within: 0.011}
  - {claim: Eout at λ = 2 with γ = q,
     metric: eout, at: {variant: γ = q, lambda: 2}, value: 0.847, within: 0.013}
  - {claim: Eout at λ = 2 with γ = 2^q,
     metric: eout, at: {variant: high orders, lambda: 2}, value: 0.916, within: 0.015}
  - {claim: Eout at λ = 2 with γ = 2^-q,
     metric: eout, at: {variant: low orders, lambda: 2}, value: 1.935, within: 0.15}
