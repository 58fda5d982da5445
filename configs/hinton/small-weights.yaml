title: A network is linear until its weights grow
topic: 5.1 Networks
about: >-
  Near 0 a logistic unit is a line of slope 1/4, so a network with small weights is the linear
  map W₁W₂/4. This one starts small, settles on the least-squares line, and bends only as its
  weights grow. That is why stopping early limits capacity. The last variant tests the formula:
  one unit is asked for y = x with both weights capped at 1/2, and its Eout, (1 − slope)²/3,
  gives away the slope it reaches. After Hinton's Neural Networks for Machine Learning.
trials: 100
data: {type: function, formula: sin(pi*x)/3, n: 30, noise_variance: 0.01, spacing: even}
compare:
  best line:
    model: {type: linear}
  network:
    model: {type: network, hidden: 10, activation: logistic}
    training: {optimizer: gd, learning_rate: 0.2, momentum: 0.9, init_scale: 0.1, epochs: 2000}
  one unit:
    data: {formula: x, noise_variance: 0}
    model: {type: network, hidden: 1, activation: logistic}
    regularizer: {max_norm: 0.5}
    training: {optimizer: gd, learning_rate: 0.5, epochs: 500}
baseline: {variant: best line}
figures:
  - {type: fits, at: {variant: network, epoch: [200, 600, 2000]}}
  - {x: epoch, y: eout, by: variant, at: {variant: [best line, network]},
     title: Eout rests at that of the best line before it falls}
  - {x: epoch, y: omega, at: {variant: network}, title: The weights grow as the fit bends}
expect:
  - claim: At epoch 200 the network has the Eout of the least-squares line
    metric: eout_diff
    at: {variant: network, epoch: 200}
    value: 0
    within: 0.001
  - claim: By the end its weights have grown
    metric: omega
    at: {variant: network, epoch: 2000}
    above: {epoch: 200}
  - claim: By the end it is far better than the line
    metric: eout_diff
    at: {variant: network, epoch: 2000}
    below: -0.015
  - claim: With W₁ = W₂ = 1/2 the slope is W₁W₂/4 = 1/16
    metric: 1 - sqrt(3*eout)
    at: {variant: one unit, epoch: 500}
    value: 0.0625
    within: 0.002
