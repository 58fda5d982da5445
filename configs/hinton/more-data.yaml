title: More data is the best cure for overfitting
topic: 2.2 More data, and fewer parameters
about: >-
  Learning curves for a model that can express the target. As N grows, Ein rises and Eout falls
  toward the noise, σ² = 0.5, which no fit can beat. Weight decay at its best λ helps much on a
  small sample, but plain least squares on a large one does better still.
trials: 1500
data: {type: linear, inputs: 10, noise_variance: 0.5}
model: {type: linear}
sweep:
  n: [15, 17, 20, 25, 30, 40, 50, 60, 80, 100, 125, 150]
compare:
  no penalty: {}
  weight decay: {sweep: {lambda: {from: 1, to: 100, points: 11}}}
figures:
  - {x: n, y: [ein, eout], by: variant, limits: [0, 2]}
expect:
  - {claim: At N = 20 the best weight decay beats no penalty,
     metric: eout, at: {variant: weight decay, n: 20, lambda: best}, below: {variant: no penalty}}
  - {claim: Twice the data beats the best weight decay,
     metric: eout, at: {variant: no penalty, n: 40},
     below: {variant: weight decay, n: 20, lambda: best}}
  - {claim: Ein rises to σ² (1 − 11/N),
     metric: ein, at: {variant: no penalty, n: 150}, value: 0.4633, within: 0.007}
  - {claim: Eout falls to σ² (1 + 1/N) (N − 2)/(N − 12),
     metric: eout, at: {variant: no penalty, n: 150}, value: 0.5398, within: 0.0025}
