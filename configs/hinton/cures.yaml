title: Every cure beats the plain network
topic: 5.11 Networks
about: >-
  A network with 200 logistic units learns ten symbols from 150 noisy images, and grows far too
  sure of itself. Fewer units, early stopping and weight decay each lower its cross-entropy on
  new images. Their gains do not add up: all three together do about as well as weight decay
  alone. After the third assignment of Hinton's Neural Networks for Machine Learning.
trials: 14
data: {type: glyphs, n: 300, noise_variance: 0.1}
model: {type: network, hidden: 200, activation: logistic}
training: {epochs: 500, check_every: 20, early_stopping: false}
validation: {method: holdout, size: 0.5}
compare:
  plain: {}
  fewer units: {hidden: 30}
  early stopping: {early_stopping: true}
  weight decay: {lambda: 0.1}
  all three: {hidden: 30, early_stopping: true, lambda: 0.1}
baseline: {variant: plain}
figures:
  - {x: variant, y: eout, in: selection}
  - {x: epoch, y: eout, by: variant, at: {variant: [plain, fewer units, weight decay]},
     title: "Eout as training goes on, without early stopping"}
expect:
  - claim: Fewer units beat the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: fewer units, epoch: 500}
    below: 0
  - claim: Early stopping beats the plain network
    in: selection
    metric: eout
    at: {variant: early stopping}
    below: {variant: plain}
  - claim: Weight decay beats the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: weight decay, epoch: 500}
    below: 0
  - claim: All three together beat early stopping alone, and so the plain network
    in: selection
    metric: eout
    at: {variant: all three}
    below: {variant: early stopping}
