title: Ein rises and Eout falls to the same level, the bias and the noise
topic: 2.1 More data, and fewer parameters
about: >-
  A line and a polynomial of degree 7 are fitted to evenly spaced, noisy points of sin πx. The line
  settles quickly, at a high error. The polynomial needs more points, and then does better. Where
  the model holds the target, as degree 7 all but does, Ein = σ²(1 − p/N) with p weights.
trials: 3000
bias_variance: true
data: {type: function, formula: sin(pi*x), spacing: even, noise_variance: 0.25}
model: {type: polynomial}
sweep:
  n: [10, 12, 14, 17, 20, 25, 30, 40, 50, 60, 80]
compare:
  simple: {degree: 1}
  complex: {degree: 7}
figures:
  - x: n
    y: [ein, eout]
    by: variant
    xscale: linear
    limits: [0, 0.7]
    shade:
      - {between: [bias + noise, eout], label: variance}
      - {between: [0, bias + noise], label: bias + noise}
expect:
  - {claim: "Ein = σ²(1 − p/N) with few points", source: "Learning From Data, lecture 8",
     metric: ein / (noise_variance * (1 - 8/n)), at: {variant: complex, n: 12}, value: 1, within: 0.055}
  - {claim: "Ein = σ²(1 − p/N) with many points", source: "Learning From Data, lecture 8",
     metric: ein / (noise_variance * (1 - 8/n)), at: {variant: complex, n: 80}, value: 1, within: 0.013}
  - {claim: With many points the complex model is better,
     metric: eout, at: {variant: complex, n: 80}, below: {variant: simple}}
  - {claim: With few it has far more variance,
     metric: variance, at: {variant: complex, n: 10}, above: {variant: simple}}
  - {claim: More points do not cure the line's bias,
     metric: bias, at: {variant: simple, n: 80}, value: 0.197, within: 0.01}
