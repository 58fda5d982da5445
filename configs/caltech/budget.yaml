title: A budget on the weights is a penalty in another form
topic: 3.4 Weight decay
about: >-
  Least squares wants the weights (0.8, 2). Under a budget Ω(w) ≤ 1 the best weights lie where
  a contour of Ein touches the allowed region: on the side of the L2 ball, but at a corner of
  the L1 diamond, where one weight is 0. Each budget has a λ whose penalty gives the same
  weights. The four rows are made up, so that the answers can be checked on paper.
data:
  type: table
  rows: [[1, 0, 0.8], [0, 1, 2], [1, 1, 2.6], [1, 1, 3]]
model: {type: linear, bias: false, scale: false}
compare:
  L2 budget: {regularizer: {type: l2, budget: 1}}
  L1 budget: {regularizer: {type: l1, budget: 1}}
  L2 penalty: {regularizer: {type: l2, lambda: 5}}
  L1 penalty: {regularizer: {type: l1, lambda: 9.2}}
figures:
  - {type: contours, at: {variant: [L2 budget, L1 budget]}}
expect:
  - {claim: The L2 budget matches λ = 5,
     metric: lambda, at: {variant: L2 budget}, value: 5, within: 1.0e-6}
  - {claim: The L1 budget matches λ = 9.2,
     metric: lambda, at: {variant: L1 budget}, value: 9.2, within: 1.0e-6}
  - {claim: The L2 budget gives w₁ = 0.6,
     in: weights, metric: weight, at: {variant: L2 budget, term: x1}, value: 0.6, within: 1.0e-6}
  - {claim: The L2 budget gives w₂ = 0.8,
     in: weights, metric: weight, at: {variant: L2 budget, term: x2}, value: 0.8, within: 1.0e-6}
  - {claim: The L2 penalty gives w₁ = 0.6,
     in: weights, metric: weight, at: {variant: L2 penalty, term: x1}, value: 0.6, within: 1.0e-6}
  - {claim: The L2 penalty gives w₂ = 0.8,
     in: weights, metric: weight, at: {variant: L2 penalty, term: x2}, value: 0.8, within: 1.0e-6}
  - {claim: The L1 budget gives w₁ = 0,
     in: weights, metric: weight, at: {variant: L1 budget, term: x1}, value: 0, within: 1.0e-6}
  - {claim: The L1 budget gives w₂ = 1,
     in: weights, metric: weight, at: {variant: L1 budget, term: x2}, value: 1, within: 1.0e-6}
  - {claim: The L1 penalty gives w₁ = 0,
     in: weights, metric: weight, at: {variant: L1 penalty, term: x1}, value: 0, within: 1.0e-6}
  - {claim: The L1 penalty gives w₂ = 1,
     in: weights, metric: weight, at: {variant: L1 penalty, term: x2}, value: 1, within: 1.0e-6}
