title: L2, L1 and a norm constraint each beat the plain network
topic: 5.8 Networks
about: >-
  A network needs large weights to bend through noisy points. L2 charges for their squares, L1
  charges for their sizes and sets most of them to 0, and max_norm caps the length of each unit's
  incoming weights. With any of the three, training can go on without Eout climbing.
  After Hinton's Neural Networks for Machine Learning.
trials: 100
data: {type: function, formula: sin(pi*x), n: 20, noise_variance: 0.2, spacing: even}
model: {type: network, hidden: [16, 16]}
training: {epochs: 1500, check_every: 25}
compare:
  plain: {}
  L2: {regularizer: {type: l2, lambda: 0.1}}
  L1: {regularizer: {type: l1, lambda: 0.15}}
  max norm: {regularizer: {max_norm: 1}}
baseline: {variant: plain}
figures:
  - {x: epoch, y: eout, by: variant, limits: [0.22, 0.42]}
  - {type: fits, by: variant, at: {epoch: 1500},
     title: Each penalty smooths the fit at the last epoch}
  - {type: weights, by: variant, at: {epoch: 1500}, title: L2 shrinks the weights and L1 zeroes them}
expect:
  - claim: L2 beats the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: L2, epoch: 1500}
    below: 0
  - claim: L1 beats the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: L1, epoch: 1500}
    below: 0
  - claim: The norm constraint beats the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: max norm, epoch: 1500}
    below: 0
  - claim: L1 sets most of the 321 weights to 0
    metric: nonzero
    at: {variant: L1, epoch: 1500}
    below: 100
