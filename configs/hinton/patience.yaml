title: Do not stop at the first rise in Eval
topic: 5.6 Networks
about: >-
  Steps on five rows at a time make Eval jump from epoch to epoch, so its first rise comes long
  before its minimum. With patience, training goes on for so many epochs after the best one so
  far, and then returns to that one. After Hinton's Neural Networks for Machine Learning.
trials: 300
data: {type: function, formula: sin(pi*x), n: 60, noise_variance: 0.1}
model: {type: network, hidden: 20}
training: {epochs: 200, batch_size: 5, check_every: 1}
validation: {method: holdout, size: 0.5}
compare:
  first rise: {patience: 1}
  wait 5 epochs: {patience: 5}
  wait 30 epochs: {patience: 30}
figures:
  - {x: variant, y: eout, in: selection}
  - {x: epoch, y: running, by: variant, title: The share of runs that are still training}
expect:
  - claim: Eval first rises within 10 epochs in nine runs of ten
    metric: running
    at: {variant: first rise, epoch: 10}
    below: 0.1
  - claim: Waiting 5 epochs and going back beats stopping at the first rise
    in: selection
    metric: eout
    at: {variant: wait 5 epochs}
    below: {variant: first rise}
  - claim: Waiting 30 epochs is better again
    in: selection
    metric: eout
    at: {variant: wait 30 epochs}
    below: {variant: wait 5 epochs}
