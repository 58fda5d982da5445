title: Validation finds a good λ without seeing Eout
topic: 7.1 Validation
about: >-
  Each trial chooses its own λ by leave-one-out on its 30 rows. Eval follows Eout closely on
  average, so the choice beats both ends of the grid. One sample's Eval is noisy, though, and
  the choice falls short of the best fixed λ, which only an oracle knows.
trials: 3000
data: {type: legendre, order: 15, n: 30, noise_variance: 0.5}
model: {type: polynomial, degree: 15}
regularizer: {type: l2, penalize_bias: true}
validation: {method: loo}
compare:
  λ = 0.01: {lambda: 0.01}
  validation: {sweep: {lambda: {from: 0.01, to: 100, points: 33}}}
  λ = 100: {lambda: 100}
figures:
  - {x: lambda, y: [ein, eval, eout], at: {variant: validation}}
  - {x: variant, y: eout, in: selection, at: {variant: [λ = 0.01, validation, λ = 100]},
     title: Validation's choice beats a λ that is too small or too large}
expect:
  - {claim: Validation's λ beats the low end of the grid,
     in: selection, metric: eout, at: {variant: validation}, below: {variant: λ = 0.01}}
  - {claim: Validation's λ beats the high end of the grid,
     in: selection, metric: eout, at: {variant: validation}, below: {variant: λ = 100}}
  - {claim: The typical choice is near the best λ of 1.18,
     in: selection, metric: lambda, at: {variant: validation}, above: 0.7, below: 1.8}
  - {claim: Choosing costs about a tenth over the best fixed λ,
     in: selection, metric: eout / eout_best, at: {variant: validation}, value: 1.1, within: 0.04}
