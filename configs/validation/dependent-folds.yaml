title: One run's error bar understates the spread of cross-validation
topic: 7.5 Validation
about: >-
  A run's error bar treats its held-out losses as independent. They are not: every row that is
  held out in one fold is trained on in all the others. Here eval_bar is the bar that a single
  run reports, and eval_sd is how much Eval really varies from one data set to the next.
  The bar falls further short as the model gets more weights to fit.
trials: 3000
data: {type: linear, inputs: 20, informative: 0, n: 40, noise_variance: 1}
model: {type: linear}
validation: {method: kfold, folds: 10}
sweep:
  terms: [0, 2, 5, 10, 15, 20]
figures:
  - {x: terms, y: [eval_bar, eval_sd], limits: [0, 1]}
expect:
  - {claim: With only a constant to fit the bar is nearly right,
     metric: eval_sd / eval_bar, at: {terms: 0}, value: 1.06, within: 0.09}
  - {claim: With 10 inputs the real spread is a third more than the bar,
     metric: eval_sd / eval_bar, at: {terms: 10}, value: 1.33, within: 0.12}
  - {claim: With 20 inputs it is over one and a half times the bar,
     metric: eval_sd / eval_bar, at: {terms: 20}, above: 1.5}
