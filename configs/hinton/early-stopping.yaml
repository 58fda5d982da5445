title: Stop training before the network fits the noise
topic: 5.4 Networks
about: >-
  A network trains on 20 noisy points of a sine, and 20 more are held out. It learns the sine
  first and the noise later, so Ein keeps falling while Eval and Eout turn up. Early stopping
  ships the weights of the epoch with the lowest Eval.
  After Hinton's Neural Networks for Machine Learning.
seed: 7  # for a clear picture of the first trial; the checks hold for other seeds too
trials: 400
data: {type: function, formula: sin(pi*x), n: 40, noise_variance: 0.2}
model: {type: network, hidden: [10, 10]}
training: {epochs: 1500}
validation: {method: holdout, size: 0.5}
baseline: {epoch: 150}
figures:
  - {limits: [0, 0.7]}
expect:
  - claim: Ein keeps falling to the last epoch
    metric: ein
    at: {epoch: 1500}
    below: {epoch: 1200}
  - claim: Eout falls at first
    metric: eout_diff - 2*eout_diff_se
    at: {epoch: 30}
    above: 0
  - claim: Eout then turns up, and ends at least 0.1 above its value at epoch 150
    metric: eout_diff
    at: {epoch: 1500}
    above: 0.1
  - claim: Eval turns up with it
    metric: eval_diff
    at: {epoch: 1500}
    above: 0.1
  - claim: The chosen epoch comes within 0.02 of the lowest Eout, so it beats the last
    in: selection
    metric: eout - eout_best
    below: 0.02
