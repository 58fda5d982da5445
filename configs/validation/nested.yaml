title: Validation overfits too, and nested validation does not
topic: 7.8 Validation
about: >-
  Leave-one-out chooses among 25 models: how many inputs to use, and how much weight decay. The
  winner's Eval is too low, since it won partly by luck. Nested validation repeats the whole
  choice inside each outer fold and scores it on rows that it never saw. That estimate errs a
  little the other way, because each outer fold trains on nine tenths of the rows.
trials: 1500
data: {type: linear, inputs: 10, informative: 3, n: 30, noise_variance: 4}
model: {type: linear}
validation: {method: loo, nested: 10}
compare:
  one fixed model: {terms: 5, lambda: 10}
  best of 25: {sweep: {terms: [1, 2, 3, 5, 10], lambda: [1, 3, 10, 30, 100]}}
figures:
  - {x: variant, y: [eval, nested, eout], in: selection, at: {variant: [one fixed model, best of 25]}}
expect:
  - {claim: With nothing to choose Eval is about right,
     in: selection, metric: eval / eout, at: {variant: one fixed model}, value: 1, within: 0.045}
  - {claim: The winner's Eval understates its Eout,
     in: selection, metric: eval / eout, at: {variant: best of 25}, below: 0.94}
  - {claim: The nested estimate is within a few percent of Eout,
     in: selection, metric: nested / eout, at: {variant: best of 25}, value: 1.02, within: 0.04}
