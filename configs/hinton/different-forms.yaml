title: The average of unlike models beats each of them
topic: 6.2 Averaging
about: >-
  A polynomial, Gaussian bumps and a relu network make different mistakes on the same points, and
  these partly cancel in their average. It is sure to beat their mean error. It beats the best of
  them only because all three are about equally good: with one clearly ahead, it would not.
trials: 300
data: {type: function, formula: sin(4*x) + 2*abs(x - 0.3), n: 16, spacing: even, noise_variance: 0.05}
compare:
  polynomial: {model: {type: polynomial, degree: 8}, lambda: 0.1}
  bumps: {model: {type: rbf, centres: 20}, lambda: 0.3}
  network:
    model: {type: network, hidden: 16, activation: relu}
    training: {epochs: 600, check_every: 600, learning_rate: 0.03}
  average: {ensemble: {type: average, of: [polynomial, bumps, network]}}
baseline: {variant: average}
figures:
  - {x: variant, y: eout, at: {epoch: 600}, title: The average of unlike models beats each of them}
  - {type: fits, by: variant, at: {epoch: 600}, title: Three forms and their average on one data set}
expect:
  - {claim: The average beats the polynomial,
     metric: eout_diff - 3*eout_diff_se, at: {variant: polynomial}, above: 0}
  - {claim: It beats the bumps,
     metric: eout_diff - 3*eout_diff_se, at: {variant: bumps}, above: 0}
  - {claim: It beats the network,
     metric: eout_diff - 3*eout_diff_se, at: {variant: network, epoch: 600}, above: 0}
