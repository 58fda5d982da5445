title: As λ grows, the bias rises and the variance falls
topic: 3.3 Weight decay
about: >-
  The set-up of Bishop's figures 3.5 and 3.6: 25 noisy points of sin 2πx, and 24 Gaussian bumps with
  a bias, all penalised. The book gives neither the width of the bumps nor the noise, so 0.1 and
  σ = 0.3 are guesses, and only the shape is claimed. Its least error lies near ln λ = −0.31, and ours
  near 0.4.
trials: 4000
bias_variance: true
data: {type: function, formula: sin(2*pi*x), domain: [0, 1], n: 25, noise_variance: 0.09}
model: {type: rbf, centres: 24, width: 0.1}
regularizer: {penalize_bias: true}
sweep:
  lambda: 0.1:10:21
figures:
  - {x: ln(lambda), y: [bias, variance, bias + variance, eout], limits: [0, 0.16],
     ylabel: Squared error, title: "As λ grows, the bias rises and the variance falls"}
  - {type: fits, at: {lambda: [10, 1, 0.1]}, limits: [-1.5, 1.5],
     title: Single fits and their mean at three values of λ}
expect:
  - {claim: The bias rises with λ,
     metric: bias, at: {lambda: 1}, above: {lambda: 0.1}, below: {lambda: 10}}
  - {claim: The variance falls with λ,
     metric: variance, at: {lambda: 1}, below: {lambda: 0.1}, above: {lambda: 10}}
  - {claim: Eout is lowest in between,
     metric: ln(lambda), at: {lambda: best}, value: 0.4, within: 0.35}
