title: Dropout keeps a network from fitting the noise
topic: 5.10 Networks
about: >-
  Two classes overlap, and a plain network bends its boundary around every stray point. Dropout
  switches off a random share of the hidden units in each step, so no unit can count on another
  and the boundary stays smooth. All units are on when errors are measured.
  The method is from Srivastava, Hinton, Krizhevsky, Sutskever and Salakhutdinov (2014).
trials: 100
error: misclassification
data: {type: moons, n: 40, noise_variance: 0.16}
model: {type: network, hidden: 32}
training: {epochs: 1000, learning_rate: 0.02, check_every: 20}
compare:
  plain: {}
  dropout: {dropout: 0.5}
baseline: {variant: plain}
figures:
  - {type: fits, by: variant, at: {epoch: 1000}}
  - {x: epoch, y: [ein, eout], by: variant, limits: [0, 0.25],
     title: "With dropout, Ein stays higher and Eout stays low"}
expect:
  - claim: With dropout the network gets more training rows wrong
    metric: ein
    at: {variant: dropout, epoch: 1000}
    above: {variant: plain}
  - claim: With dropout it gets fewer new rows wrong
    metric: eout_diff + 2*eout_diff_se
    at: {variant: dropout, epoch: 1000}
    below: 0
