title: Noise on the weights or the activities regularizes a network
topic: 5.9 Networks
about: >-
  In every training step, Gaussian noise is added to the weights or to the outputs of the hidden
  units. A fit that threads through each point needs precise values and does not survive that, so
  the network settles on a smoother one. The noise is off when errors are measured. Here it does
  not quite match the plain network's best epoch, but training can run on without harm.
  After Hinton's Neural Networks for Machine Learning.
trials: 100
data: {type: function, formula: sin(pi*x), n: 20, noise_variance: 0.2, spacing: even}
model: {type: network, hidden: [16, 16]}
training: {epochs: 1500, check_every: 25}
compare:
  plain: {}
  noisy weights: {weight_noise: 0.1}
  noisy activities: {activity_noise: 0.4}
baseline: {variant: plain}
figures:
  - {type: fits, by: variant, at: {epoch: 1500}}
  - {x: epoch, y: eout, by: variant, limits: [0.24, 0.42],
     title: "With noise, Eout hardly turns up"}
expect:
  - claim: Noise on the weights beats the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: noisy weights, epoch: 1500}
    below: 0
  - claim: Noise on the activities beats the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: noisy activities, epoch: 1500}
    below: 0
