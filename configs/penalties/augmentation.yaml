title: Changed copies of the images work like more data
topic: 2.5 More data, and fewer parameters
about: >-
  A network learns ten symbols from ten noisy images of each. Augmentation changes every image at
  random in every epoch, in ways that keep its class, so the network cannot learn the pixels by
  heart. Each change helps, and together they help most. A flip is safe here only because every
  symbol is its own mirror image.
trials: 20
error: misclassification
data: {type: glyphs, n: 100}
model: {type: network, hidden: 50, activation: relu}
training: {epochs: 300, check_every: 20}
compare:
  plain: {}
  rotate: {augment: rotate}
  distort: {augment: distort}
  shift: {augment: shift}
  flip: {augment: flip}
  all four: {augment: [rotate, distort, shift, flip]}
baseline: {variant: plain}
figures:
  - {x: variant, y: eout, at: {epoch: 300}}
  - {x: epoch, y: eout, by: variant, limits: [0, 0.4],
     title: "Eout as training goes on, with each kind of change"}
expect:
  - claim: Rotations beat the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: rotate, epoch: 300}
    below: 0
  - claim: Distortions beat the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: distort, epoch: 300}
    below: 0
  - claim: Shifts beat the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: shift, epoch: 300}
    below: 0
  - claim: Flips beat the plain network
    metric: eout_diff + 2*eout_diff_se
    at: {variant: flip, epoch: 300}
    below: 0
  - claim: All four together beat flips, the best single change
    metric: eout
    at: {variant: all four, epoch: 300}
    below: {variant: flip}
