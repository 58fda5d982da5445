title: An average beats its members, by lowering the variance
topic: 6.1 Averaging
about: >-
  Each member is a polynomial fitted to its own resample of the 20 rows, drawn with replacement.
  The members have little bias, but each chases different noise. Their average keeps the bias and
  sheds more than half of the variance. Here it also beats one fit to all the rows, as it tends to
  when that fit overfits.
trials: 400
bias_variance: true
data: {type: function, formula: sin(pi*x), n: 20, noise_variance: 0.25}
model: {type: polynomial, degree: 15}
regularizer: {lambda: 0.05}
compare:
  bagging: {ensemble.type: bagging, sweep: {members: [1, 2, 4, 8, 16]}}
  one fit to all rows: {}
figures:
  - {x: members, y: [bias, variance, eout], at: {variant: bagging}}
expect:
  - {claim: The average of 16 beats a single member,
     metric: eout, at: {variant: bagging, members: 16}, below: {members: 1}}
  - {claim: A single member's variance is large,
     metric: variance, at: {variant: bagging, members: 1}, above: 0.3}
  - {claim: The average has about half of it,
     metric: variance, at: {variant: bagging, members: 16}, below: 0.19}
  - {claim: The bias stays small,
     metric: bias, at: {variant: bagging, members: 16}, below: 0.03}
  - {claim: The average also beats one fit to all the rows,
     metric: eout, at: {variant: bagging, members: 16}, below: {variant: one fit to all rows}}
