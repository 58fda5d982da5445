title: Elimination keeps a few weights, where decay keeps them all
topic: 4.7 Other penalties
about: >-
  Two of ten inputs matter, and the network has 61 weights. Decay charges w², so it spreads the
  work over many middling weights. Elimination charges w²/(β² + w²), which is about 1 for any
  weight well above β: it counts them. So it lets a few grow and pushes the rest toward 0.
  After Abu-Mostafa's Learning From Data, lecture 12.
trials: 400
data: {type: linear, inputs: 10, informative: 2, n: 40, noise_variance: 0.2}
model: {type: network, hidden: 5}
training: {epochs: 2000, check_every: 100}
compare:
  decay:
    regularizer: {type: l2, lambda: 3, penalize_bias: true, negligible: 0.1}
  elimination:
    regularizer: {type: weight_elimination, lambda: 3, beta: 0.1, penalize_bias: true}
baseline: {variant: decay}
figures:
  - {type: weights, by: variant, at: {epoch: 2000}}
expect:
  - claim: Elimination leaves fewer than 4 of the 61 weights above β
    metric: nonzero
    at: {variant: elimination, epoch: 2000}
    below: 4
  - claim: Decay leaves more than 10 above that size
    metric: nonzero
    at: {variant: decay, epoch: 2000}
    above: 10
  - claim: Elimination predicts about as well as decay, or better
    metric: eout_diff
    at: {variant: elimination, epoch: 2000}
    below: 0.02
