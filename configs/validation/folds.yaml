title: More folds bring the estimate nearer to Eout
topic: 7.3 Validation
about: >-
  The model that is shipped sees all 30 rows, but each fold's model sees fewer and is worse,
  so cross-validation is pessimistic. With 2 folds it trains on half of the rows. With 30,
  which is leave-one-out, it lacks only one. Ten folds get most of the way.
trials: 8000
data: {type: linear, inputs: 5, n: 30, noise_variance: 1}
model: {type: linear}
validation: {method: kfold}
sweep:
  folds: [2, 3, 5, 6, 10, 15, 30]
figures:
  - {x: folds, y: [eval, eout]}
expect:
  - {claim: Two folds overstate Eout by more than 30%,
     metric: eval / eout, at: {folds: 2}, above: 1.3}
  - {claim: Five folds come nearer than two and not as near as ten,
     metric: eval - eout, at: {folds: 5}, below: {folds: 2}, above: {folds: 10}}
  - {claim: Leave-one-out comes nearer than ten folds,
     metric: eval - eout, at: {folds: 30}, below: {folds: 10}}
  - {claim: Leave-one-out is within a few percent of Eout,
     metric: eval / eout, at: {folds: 30}, value: 1, within: 0.035}
