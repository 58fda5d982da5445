title: Four estimates of Eout, and what each chooses
topic: 7.4 Validation
about: >-
  Cp, BIC and GCV estimate Eout from Ein and the number of weights, with no rows held out. Like
  leave-one-out, all are lowest at degree 3, and Cp and GCV stay close to the true Eout. Leave-one-out
  overshoots at high degrees, where a fit without its last point has to extrapolate. BIC charges more
  for each weight. It is a poor estimate, yet here its choices are the best, since the target is
  nearly a cubic. No method does as well as knowing the best degree.
trials: 1500
data: {type: function, formula: sin(pi*x), n: 40, spacing: even, noise_variance: 0.25}
model: {type: polynomial}
sweep:
  degree: 1..9
compare:
  leave-one-out: {validation: {method: loo}}
  Cp: {validation: {method: cp}}
  BIC: {validation: {method: bic}}
  GCV: {validation: {method: gcv}}
figures:
  - {x: degree, y: [eout, cp, bic, gcv, eval], at: {variant: leave-one-out}, limits: [0.25, 0.55],
     labels: {eval: leave-one-out}, title: Four estimates beside the true Eout}
  - {x: variant, y: [eout, eout_best], in: selection, title: The Eout of what each one chooses}
expect:
  - {claim: Cp follows Eout,
     metric: cp / eout, at: {variant: Cp, degree: 5}, value: 1, within: 0.05}
  - {claim: So does GCV,
     metric: gcv / eout, at: {variant: GCV, degree: 5}, value: 1, within: 0.07}
  - {claim: BIC overstates it,
     metric: bic / eout, at: {variant: BIC, degree: 5}, above: 1.15}
  - {claim: Cp usually chooses degree 3,
     in: selection, metric: degree, at: {variant: Cp}, value: 3, within: 0}
  - {claim: Here BIC chooses better than Cp,
     in: selection, metric: eout, at: {variant: BIC}, below: {variant: Cp}}
  - {claim: But not as well as the best degree,
     in: selection, metric: eout - eout_best, at: {variant: BIC}, above: 0}
