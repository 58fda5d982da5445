title: Noise brings overfitting, and more data removes it
topic: 1.4 What overfitting is
about: >-
  The colour is the mean of Eout at degree 10 minus Eout at degree 2, without a penalty, for
  random targets of order 20. Where it is positive the richer model loses. Rare samples with a
  gap near an end of the interval make much of that region, so its means settle slowly and the
  run warns about them. The published values are read from the slide's colours.
trials: 20000
data: {type: legendre, order: 20}
model: {type: polynomial}
sweep:
  n: {from: 60, to: 130, points: 15}
  noise_variance: {from: 0, to: 2.5, points: 26}
  degree: [2, 10]
baseline: {degree: 2}
figures:
  - {type: heatmap, x: n, y: noise_variance, at: {degree: 10}, limits: [-0.2, 0.2]}
expect:
  - {claim: With little noise degree 10 wins, source: "Learning From Data, lecture 11, slide 13",
     metric: eout_diff, at: {n: 120, noise_variance: 0.1, degree: 10}, value: -0.173, within: 0.03}
  - {claim: At σ² = 1 it still wins, source: "Learning From Data, lecture 11, slide 13",
     metric: eout_diff, at: {n: 120, noise_variance: 1, degree: 10}, value: -0.064, within: 0.045}
  - {claim: At σ² = 2 it loses, source: "Learning From Data, lecture 11, slide 13",
     metric: eout_diff, at: {n: 120, noise_variance: 2, degree: 10}, value: 0.07, within: 0.06}
  - {claim: With 60 points it loses at σ² = 1 too,
     metric: eout_diff, at: {n: 60, noise_variance: 1, degree: 10}, above: 0.2}
