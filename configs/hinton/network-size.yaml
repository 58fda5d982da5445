title: Past a few units, a bigger network lowers Ein and raises Eout
topic: 1.3 What overfitting is
about: >-
  Networks of growing size train on 24 noisy points, with nothing to hold them back. About four
  units can follow the target, and further units or a second layer go into fitting the noise.
  That has a limit: two layers already pass through nearly every point, and a third does no more
  harm. After Hinton's Neural Networks for Machine Learning.
trials: 150
data: {type: function, formula: sin(2*pi*x), n: 24, noise_variance: 0.3, spacing: even}
model: {type: network}
training: {epochs: 2000, learning_rate: 0.03, check_every: 500}
sweep:
  hidden: [1, 2, 4, 8, 16, [16, 16], [16, 16, 16]]
baseline: {hidden: 16}
figures:
  - {x: hidden, y: [ein, eout], at: {epoch: 2000}}
  - {type: fits, at: {hidden: [1, 4, [16, 16]], epoch: 2000},
     title: "A small, a middling and a large network on one sample"}
expect:
  - claim: One unit is too few
    metric: eout
    at: {hidden: 1, epoch: 2000}
    above: {hidden: 4}
  - claim: From 4 units to 16, Ein falls
    metric: ein
    at: {hidden: 16, epoch: 2000}
    below: {hidden: 4}
  - claim: From 4 units to 16, Eout rises
    metric: eout_diff + 2*eout_diff_se
    at: {hidden: 4, epoch: 2000}
    below: 0
  - claim: A second layer lowers Ein again
    metric: ein
    at: {hidden: [16, 16], epoch: 2000}
    below: {hidden: 16}
  - claim: A second layer raises Eout again
    metric: eout_diff - 2*eout_diff_se
    at: {hidden: [16, 16], epoch: 2000}
    above: 0
  - claim: A third layer raises it no further
    metric: eout
    at: {hidden: [16, 16, 16], epoch: 2000}
    below: {hidden: [16, 16]}
