title: The best of many models looks better than chance, and is not
topic: 7.7 Validation
about: >-
  The target is pure noise of variance 1, so no model can have an Eout below 1. Each model
  predicts from one input, and the winner is the one with the lowest error on 10 held-out rows.
  The more models compete, the better the winner looks. On fresh data it gains nothing.
trials: 2000
data: {type: linear, inputs: 20, informative: 0, n: 30, noise_variance: 1}
model: {type: linear, bias: false}
validation: {method: holdout, size: 10, refit: false}
compare:
  1 model: {features: x1}
  5 models: {sweep: {features: [x1, x2, x3, x4, x5]}}
  20 models:
    sweep:
      features: [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10,
                 x11, x12, x13, x14, x15, x16, x17, x18, x19, x20]
figures:
  - {x: variant, y: [eval, eout], in: selection, at: {variant: [1 model, 5 models, 20 models]}}
expect:
  - {claim: With nothing to choose Eval is unbiased,
     in: selection, metric: eval - eout, at: {variant: 1 model}, value: 0, within: 0.05}
  - {claim: The best of 20 looks better than chance,
     in: selection, metric: eval, at: {variant: 20 models}, below: 0.9}
  - {claim: It looks better than the best of 5,
     in: selection, metric: eval, at: {variant: 20 models}, below: {variant: 5 models}}
  - {claim: On fresh data it is even worse than a model picked blindly,
     in: selection, metric: eout, at: {variant: 20 models}, above: {variant: 1 model}}
  - {claim: And it is worse than chance,
     in: selection, metric: eout, at: {variant: 20 models}, above: 1}
