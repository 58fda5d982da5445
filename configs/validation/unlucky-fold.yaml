title: One class in one fold ruins the estimate
topic: 7.6 Validation
about: >-
  These made-up fruit are easy to tell apart, but the table is sorted by class. Three folds in
  file order each hold out a whole class, which the model has then never seen, so it gets every
  row wrong. Shuffled folds keep the classes in proportion and give a sensible estimate.
trials: 20
error: misclassification
data:
  type: table
  columns: [width, height, fruit]
  rows: [
    [7.4, 7.0, apple], [7.9, 7.3, apple], [7.1, 6.6, apple],
    [8.2, 7.6, apple], [7.0, 7.4, apple], [7.6, 6.9, apple],
    [5.6, 8.1, lemon], [6.0, 8.6, lemon], [5.3, 7.5, lemon],
    [6.8, 7.7, lemon], [5.8, 7.9, lemon], [6.2, 8.9, lemon],
    [4.6, 4.9, plum], [5.1, 5.3, plum], [4.3, 4.5, plum],
    [5.5, 5.6, plum], [4.8, 5.4, plum], [5.0, 4.8, plum]]
model: {type: linear}
regularizer: {lambda: 1}
validation: {method: kfold, folds: 3}
compare:
  folds in file order: {shuffle: false}
  shuffled folds: {shuffle: true}
figures:
  - {x: variant, y: [ein, eval], limits: [0, 1.05]}
expect:
  - {claim: The model fits nearly all the rows,
     metric: ein, at: {variant: folds in file order}, below: 0.1}
  - {claim: Folds in file order get every row wrong,
     metric: eval, at: {variant: folds in file order}, value: 1, within: 0}
  - {claim: Shuffled folds get nearly every row right,
     metric: eval, at: {variant: shuffled folds}, below: 0.12}
