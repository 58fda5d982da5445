title: L1 drops the sticker, and too much drops a real feature
topic: 4.6 Other penalties
about: >-
  Apples are smoother and smaller than oranges. In the sample, and only there, a sticker also goes
  with the class on 30% of the fruit. L1 removes the sticker first and Eout falls; too much L1
  removes size, which is real, and Eout rises. L1 does not know which feature is false, only which
  is weak: if the sticker goes with the class on 90% of the fruit, it keeps the sticker and drops
  the rest.
trials: 200
error: misclassification
data: {type: apples, n: 300}
model: {type: linear, features: [smoothness, size, sticker], scale: true}
regularizer: {type: l1}
sweep:
  sticker: [0.3, 0.9]
  lambda: [1, 2, 3, 5, 7, 10, 15, 20, 25, 30, 35, 40, 50, 60, 70, 80, 90]
baseline: {lambda: 1}
figures:
  - {type: weights, x: lambda, at: {sticker: 0.3}}
  - {x: lambda, y: [ein, eout], at: {sticker: 0.3},
     title: Eout is lowest once the sticker is dropped}
expect:
  - {claim: With little penalty the model trusts the sticker,
     in: weights, metric: weight_mean, at: {sticker: 0.3, lambda: 1, term: sticker}, above: 0.9}
  - {claim: At λ = 35 the sticker is all but gone,
     in: weights, metric: weight_mean, at: {sticker: 0.3, lambda: 35, term: sticker}, below: 0.03}
  - {claim: Size is still there,
     in: weights, metric: weight_mean, at: {sticker: 0.3, lambda: 35, term: size}, below: -0.2}
  - {claim: At λ = 80 size is gone too,
     in: weights, metric: abs(weight_mean), at: {sticker: 0.3, lambda: 80, term: size}, below: 0.01}
  - {claim: A moderate λ lowers Eout,
     metric: eout_diff + 4*eout_diff_se, at: {sticker: 0.3, lambda: 20}, below: 0}
  - {claim: Losing size raises it,
     metric: eout_diff, at: {sticker: 0.3, lambda: 80}, above: 0.02}
  - {claim: Against a strong sticker L1 ends up no better than chance,
     metric: eout, at: {sticker: 0.9, lambda: 35}, value: 0.5, within: 0.01}
