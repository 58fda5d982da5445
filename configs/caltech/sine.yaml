title: Weight decay trades a little bias for much less variance
topic: 3.2 Weight decay
about: >-
  Each fit sees two points of sin πx. A line has less bias than a constant, but so much variance
  that it loses. With weight decay it keeps most of the low bias and beats the constant. The
  lecture does not give λ: 0.1, with the bias penalised, is inferred from its numbers. It prints
  the line's variance as 1.69, where quadrature gives 1.676; it takes half a million trials to
  tell the two apart.
trials: 500000
bias_variance: true
data: {type: function, formula: sin(pi*x), n: 2}
model: {type: polynomial, degree: 1}
compare:
  constant: {degree: 0}
  line: {}
  line with decay: {lambda: 0.1, penalize_bias: true}
  line through 0: {model: {type: linear, bias: false}}
figures:
  - {type: fits, at: {variant: [constant, line, line with decay]}, limits: [-2, 2]}
  - {x: variant, y: [bias, variance, eout], title: Bias and variance add up to Eout in each model}
expect:
  - {claim: The constant's bias, source: "Learning From Data, lecture 8",
     metric: bias, at: {variant: constant}, value: 0.5, within: 0.008}
  - {claim: The constant's variance, source: "Learning From Data, lecture 8",
     metric: variance, at: {variant: constant}, value: 0.25, within: 0.008}
  - {claim: The line's bias, source: "Learning From Data, lecture 8",
     metric: bias, at: {variant: line}, value: 0.21, within: 0.012}
  - {claim: The line's variance, source: "Learning From Data, lecture 8", printed: 1.69,
     metric: variance, at: {variant: line}, value: 1.676, within: 0.014}
  - {claim: The bias with weight decay, source: "Learning From Data, lecture 12",
     metric: bias, at: {variant: line with decay}, value: 0.23, within: 0.008}
  - {claim: The variance with weight decay, source: "Learning From Data, lecture 12",
     metric: variance, at: {variant: line with decay}, value: 0.33, within: 0.008}
  - {claim: A line through 0 has a bias of 0.27,
     metric: bias, at: {variant: line through 0}, value: 0.2706, within: 0.008}
  - {claim: A line through 0 has a variance of 0.24,
     metric: variance, at: {variant: line through 0}, value: 0.2366, within: 0.008}
  - {claim: The constant beats the line and loses to the line with decay,
     metric: eout, at: {variant: constant}, below: {variant: line}, above: {variant: line with decay}}
