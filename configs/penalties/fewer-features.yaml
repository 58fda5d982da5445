title: A few features beat the full set
topic: 2.6 More data, and fewer parameters
about: >-
  Twenty correlated inputs and 30 rows: least squares overfits. Only the first four inputs matter,
  so dropping the rest helps most, if one knows which they are. Principal components need no such
  knowledge and recover much of the loss, because correlated inputs share most of their
  information.
trials: 1000
data: {type: linear, inputs: 20, informative: 4, correlation: 0.7, n: 30, noise_variance: 0.5}
model: {type: linear}
compare:
  all 20 inputs: {}
  first inputs: {sweep: {terms: [1, 2, 3, 4, 6, 8, 12, 16, 20]}}
  principal components: {sweep: {components: [1, 2, 3, 4, 6, 8, 12, 16, 20]}}
figures:
  - {x: variant, y: [ein, eout]}
  - {x: terms, y: [ein, eout], at: {variant: first inputs},
     title: Keeping only the first few inputs}
  - {x: components, y: [ein, eout], at: {variant: principal components},
     title: Keeping only the first few principal components}
expect:
  - {claim: The four real inputs beat all 20,
     metric: eout, at: {variant: first inputs, terms: 4}, below: {variant: all 20 inputs}}
  - {claim: Four is the best number to keep,
     metric: terms, at: {variant: first inputs, terms: best}, value: 4, within: 0}
  - {claim: Six principal components beat all 20 inputs but not the real four,
     metric: eout, at: {variant: principal components, components: 6},
     below: {variant: all 20 inputs}, above: {variant: first inputs, terms: 4}}
