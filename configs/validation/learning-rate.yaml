title: Epochs and learning rate set the effective complexity
topic: 5.7 Networks
about: >-
  The same network trains at three learning rates. It starts smooth and bends more the further
  its weights travel, so more epochs and larger steps both act like a bigger model. After 100
  epochs the largest rate is best, because the others still underfit. After 2,000 it is worst.
  Both settings are therefore for validation to choose, like a degree or λ.
trials: 150
data: {type: function, formula: sin(pi*x), n: 20, noise_variance: 0.2, spacing: even}
model: {type: network, hidden: [10, 10]}
training: {epochs: 2000}
sweep:
  learning_rate: [0.001, 0.003, 0.01]
baseline: {learning_rate: 0.001}
figures:
  - {x: epoch, y: eout, by: learning_rate, limits: [0.25, 0.45]}
  - {x: epoch, y: ein, by: learning_rate, limits: [0, 0.45],
     title: A higher learning rate lowers Ein sooner}
  - {type: fits, by: learning_rate, at: {epoch: 2000},
     title: "At the last epoch, a higher rate has fitted more noise"}
expect:
  - claim: More epochs lower Ein
    metric: ein
    at: {learning_rate: 0.01, epoch: 2000}
    below: {epoch: 200}
  - claim: More epochs raise Eout, once the target is learnt
    metric: eout
    at: {learning_rate: 0.01, epoch: 2000}
    above: {epoch: 200}
  - claim: Larger steps lower Ein in the same number of epochs
    metric: ein
    at: {learning_rate: 0.01, epoch: 2000}
    below: {learning_rate: 0.001}
  - claim: After 100 epochs, larger steps have the lower Eout
    metric: eout_diff + 2*eout_diff_se
    at: {learning_rate: 0.01, epoch: 100}
    below: 0
  - claim: After 2,000 epochs, they have the higher Eout
    metric: eout_diff - 2*eout_diff_se
    at: {learning_rate: 0.01, epoch: 2000}
    above: 0
