title: Averaging over the posterior beats a single sample from it
topic: 6.3 Averaging
about: >-
  Ten points leave many polynomials plausible. Each member is one of them, sampled from the
  posterior by gradient descent with noise (Langevin dynamics). Averaging lowers the variance and
  leaves the bias, and it approaches the exact posterior mean, which is the weight decay fit. With
  λ = σ² Σ 1/(2q+1) the prior is the one that the targets come from, so a single sample has twice
  the error of that mean, noise aside.
trials: 600
bias_variance: true
data: {type: legendre, order: 5, n: 10, noise_variance: 0.25}
model: {type: polynomial, degree: 5}
regularizer: {lambda: 0.47, penalize_bias: true}
ensemble: {type: bayes}
compare:
  sampled:
    training: {optimizer: gd, learning_rate: 0.3, momentum: 0.8, epochs: 200, check_every: 200}
    sweep: {members: [1, 2, 4, 8, 16]}
  exact: {}
baseline: {variant: exact}
figures:
  - {x: members, y: [bias, variance, eout], at: {variant: sampled, epoch: 200}}
  - {type: fits, at: {variant: exact}, title: "The posterior mean, and how sure it is"}
expect:
  - {claim: The average of 16 samples beats a single one,
     metric: eout, at: {variant: sampled, members: 16, epoch: 200}, below: {members: 1}}
  - {claim: It does so by lowering the variance,
     metric: variance, at: {variant: sampled, members: 16, epoch: 200}, below: {members: 1}}
  - {claim: Half of one sample's avoidable error comes from not averaging,
     metric: eout_diff / (eout - noise), at: {variant: sampled, members: 1, epoch: 200},
     value: 0.5, within: 0.09}
  - {claim: 16 samples come close to the exact posterior mean,
     metric: eout_diff, at: {variant: sampled, members: 16, epoch: 200}, above: 0, below: 0.03}
