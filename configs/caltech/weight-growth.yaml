title: A bad regularizer only harms, and validation turns it off
topic: 4.4 Other penalties
about: >-
  Weight growth, Ω = Σ 1/w², punishes small weights. Under weight decay Eout dips before it rises;
  under growth it rises at once. Validation guards against such a mistake: most trials choose λ =
  0 for it. Learning From Data draws these two curves without a scale (lecture 12, slide 15), so
  the set-up is our own.
trials: 500
data: {type: function, formula: sin(pi*x), n: 30, spacing: even, noise_variance: 0.5}
model: {type: polynomial, degree: 7}
regularizer: {penalize_bias: true}
validation: {method: kfold, folds: 5}
sweep:
  lambda: {from: 0, to: 8, points: 41, scale: linear}
compare:
  weight decay: {regularizer.type: l2}
  weight growth: {regularizer.type: weight_growth}
baseline: {lambda: 0}
figures:
  - {x: lambda, y: eout, by: variant, limits: [0.55, 1]}
expect:
  - {claim: A little weight decay helps,
     metric: eout_diff + 4*eout_diff_se, at: {variant: weight decay, lambda: 0.6}, below: 0}
  - {claim: Too much weight decay harms,
     metric: eout_diff - 4*eout_diff_se, at: {variant: weight decay, lambda: 8}, above: 0}
  - {claim: Even a little weight growth harms,
     metric: eout_diff - 4*eout_diff_se, at: {variant: weight growth, lambda: 0.2}, above: 0}
  - {claim: The best λ for weight growth is 0,
     metric: lambda, at: {variant: weight growth, lambda: best}, value: 0, within: 0}
  - {claim: Validation typically sets the λ of weight growth to 0,
     in: selection, metric: lambda, at: {variant: weight growth}, value: 0, within: 0}
  - {claim: It keeps some weight decay,
     in: selection, metric: lambda, at: {variant: weight decay}, above: 0}
