title: The augmented error is nearer to Eout than Ein is
topic: 3.5 Weight decay
about: >-
  Ein flatters a fit, because the fit was tuned to those rows. Eaug = Ein + (λ/N) Ω(w) adds a
  charge for large weights, which makes up part of the gap. It is still no estimate of Eout: past
  λ = 10 it overshoots, and by 100 it is no nearer than Ein. Nor can it choose λ, since like Ein
  it is lowest where there is the least penalty.
trials: 5000
data: {type: legendre, order: 15, n: 30, noise_variance: 0.5}
model: {type: polynomial, degree: 15}
regularizer: {type: l2, penalize_bias: true}
sweep:
  lambda: {from: 0.1, to: 100, points: 31}
figures:
  - {x: lambda, y: [ein, eaug, eout]}
expect:
  - {claim: At λ = 0.1 Eaug is nearer to Eout than Ein is,
     metric: abs(eout - eaug) / (eout - ein), at: {lambda: 0.1}, below: 0.97}
  - {claim: At λ = 1 Eaug closes more than a fifth of the gap,
     metric: abs(eout - eaug) / (eout - ein), at: {lambda: 1}, below: 0.8}
  - {claim: At λ = 10 it closes more than half,
     metric: abs(eout - eaug) / (eout - ein), at: {lambda: 10}, below: 0.5}
  - {claim: Eaug prefers too small a λ,
     metric: eaug, at: {lambda: 0.1}, below: {lambda: best}}
  - {claim: At λ = 100 Eaug overshoots Eout,
     metric: eaug - eout, at: {lambda: 100}, above: 0.03}
