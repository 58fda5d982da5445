title: More noise needs more weight decay
topic: 3.6 Weight decay
about: >-
  A polynomial of degree 15 is fitted to 30 points from a random target of the same degree.
  Without noise any penalty only hurts. With noise the best λ is σ² Σ 1/(2q+1) = 2.37 σ²,
  because weight decay is then the posterior mean. With noise and λ = 0 the true mean of Eout
  is infinite, so the run warns about those two points.
trials: 12000
data: {type: legendre, order: 15, n: 30}
model: {type: polynomial, degree: 15}
regularizer: {type: l2, penalize_bias: true}
sweep:
  noise_variance: [0, 0.25, 0.5]
  lambda: {from: 0, to: 2, points: 101, scale: linear}
figures:
  - {x: lambda, y: eout, by: noise_variance, limits: [-0.04, 1]}
  - {type: fits, at: {noise_variance: 0.5, lambda: [0, 0.1, best]},
     title: "One noisy sample, fitted with no, some and the best decay"}
expect:
  - {claim: Without noise the best λ is 0,
     metric: lambda, at: {noise_variance: 0, lambda: best}, value: 0, within: 0,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: With σ² = 0.25 the best λ is 0.59,
     metric: lambda, at: {noise_variance: 0.25, lambda: best}, value: 0.59, within: 0.05,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: With σ² = 0.5 the best λ is 1.18,
     metric: lambda, at: {noise_variance: 0.5, lambda: best}, value: 1.18, within: 0.07,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 0.5 with no noise,
     metric: eout, at: {noise_variance: 0, lambda: 0.5}, value: 0.1096, within: 0.004,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 2 with no noise,
     metric: eout, at: {noise_variance: 0, lambda: 2}, value: 0.1867, within: 0.005,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 0.1 with σ² = 0.25,
     metric: eout, at: {noise_variance: 0.25, lambda: 0.1}, value: 0.4962, within: 0.006,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: The lowest Eout with σ² = 0.25,
     metric: eout, at: {noise_variance: 0.25, lambda: best}, value: 0.4391, within: 0.005,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 2 with σ² = 0.25,
     metric: eout, at: {noise_variance: 0.25, lambda: 2}, value: 0.472, within: 0.006,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 0.1 with σ² = 0.5,
     metric: eout, at: {noise_variance: 0.5, lambda: 0.1}, value: 0.9179, within: 0.009,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: The lowest Eout with σ² = 0.5,
     metric: eout, at: {noise_variance: 0.5, lambda: best}, value: 0.7486, within: 0.006,
     source: "Learning From Data, lecture 12, slide 21"}
  - {claim: Eout at λ = 2 with σ² = 0.5,
     metric: eout, at: {noise_variance: 0.5, lambda: 2}, value: 0.7573, within: 0.006,
     source: "Learning From Data, lecture 12, slide 21"}
