title: A complex target brings overfitting, as noise does
topic: 1.5 What overfitting is
about: >-
  The colour is the mean of Eout at degree 10 minus Eout at degree 2, without a penalty, with
  σ² = 0.1. Where it is positive the richer model loses. Past order 10 the target has a part
  that neither model can express, and that part acts as noise. Rare samples make much of the
  overfitting region, so its means settle slowly and the run warns about them. The published
  values are read from the slide's colours.
trials: 10000
data: {type: legendre, noise_variance: 0.1}
model: {type: polynomial}
sweep:
  n: {from: 60, to: 130, points: 15}
  order: {from: 5, to: 95, points: 10}
  degree: [2, 10]
baseline: {degree: 2}
figures:
  - {type: heatmap, x: n, y: order, at: {degree: 10}, limits: [-0.2, 0.2]}
expect:
  - {claim: At order 5 degree 10 wins, source: "Learning From Data, lecture 11, slide 13",
     metric: eout_diff, at: {n: 120, order: 5, degree: 10}, value: -0.178, within: 0.01}
  - {claim: At order 95 it wins by less, source: "Learning From Data, lecture 11, slide 13",
     metric: eout_diff, at: {n: 120, order: 95, degree: 10}, value: -0.081, within: 0.04}
  - {claim: With 60 points it loses at order 95,
     metric: eout_diff, at: {n: 60, order: 95, degree: 10}, above: 0.1}
  - {claim: With 80 points the complex target overfits more than the simple one,
     metric: eout_diff, at: {n: 80, order: 95, degree: 10}, above: {order: 5}}
