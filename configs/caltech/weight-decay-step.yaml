title: Shrinking and moving, step by step, reaches the closed form
topic: 3.8 Weight decay
about: >-
  A step of gradient descent on Eaug has two parts: it shrinks the weights by the factor
  1 − 2ηλ/N, which gives weight decay its name, and it moves them against the gradient of Ein.
  From a random start it arrives at the weights that the closed form gives at once, whether each
  step uses all rows or one. After Abu-Mostafa's Learning From Data, lecture 12.
trials: 200
data: {type: legendre, order: 5, n: 20, noise_variance: 0.25}
model: {type: polynomial, degree: 10}
regularizer: {type: l2, lambda: 2, penalize_bias: true}
compare:
  closed form: {}
  batch:
    training: {optimizer: gd, learning_rate: 0.1, init_scale: 2, epochs: 200}
  stochastic:
    training: {optimizer: gd, learning_rate: 0.01, init_scale: 2, epochs: 200, batch_size: 1}
baseline: {variant: closed form}
figures:
  - {x: epoch, y: eaug, by: variant, limits: [0.3, 1]}
  - {type: fits, by: variant, at: {epoch: 200},
     title: Batch and stochastic descent end at the same fit}
expect:
  - claim: Descent starts far from the closed form
    metric: eout_diff
    at: {variant: batch, epoch: 0}
    above: 0.5
  - claim: Batch descent ends with the closed form's Eout
    metric: eout_diff
    at: {variant: batch, epoch: 200}
    value: 0
    within: 0.001
  - claim: Stochastic descent ends near it, within 1% of that Eout
    metric: eout_diff
    at: {variant: stochastic, epoch: 200}
    value: 0
    within: 0.003
