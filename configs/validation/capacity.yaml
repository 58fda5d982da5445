title: Ein keeps falling with the degree, but Eout turns up
topic: 1.2 What overfitting is
about: >-
  Polynomials of growing degree are fitted to 20 evenly spaced, noisy points of sin πx. Each
  degree fits the sample better than the last. Eout is bias + variance + noise: the bias falls
  and the variance rises, so the sum is lowest in between, at degree 3.
trials: 2000
bias_variance: true
data: {type: function, formula: sin(pi*x), n: 20, spacing: even, noise_variance: 0.25}
model: {type: polynomial}
sweep:
  degree: 0..13
figures:
  - {x: degree, y: [ein, eout, bias, variance]}
  - {type: fits, at: {degree: [1, 3, 13]}, limits: [-2, 2],
     title: "Too stiff, about right and too free: single fits and their mean"}
expect:
  - {claim: Ein falls with the degree,
     metric: ein, at: {degree: 3}, below: {degree: 1}, above: {degree: 13}}
  - {claim: Eout is lowest at degree 3,
     metric: degree, at: {degree: best}, value: 3, within: 0}
  - {claim: At degree 1 the bias far exceeds the variance,
     metric: bias / variance, at: {degree: 1}, above: 5}
  - {claim: At degree 13 the bias is gone,
     metric: bias, at: {degree: 13}, value: 0, within: 0.015}
  - {claim: The variance rises with the degree,
     metric: variance, at: {degree: 3}, above: {degree: 1}, below: {degree: 13}}
