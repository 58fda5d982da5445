title: Charging for curvature pays where the target is smooth
topic: 4.2 Other penalties
about: >-
  One cubic spline is fitted under two penalties: ∫ g″², which is "prefer smoother hypotheses" taken
  literally, and plain decay of its weights. They are compared at equal effective parameters. On a
  slow wave curvature has far less error beyond the noise. On a wave that quickens it has no
  advantage, and decay is slightly ahead. Inputs are evenly spaced, so that no fit has to
  extrapolate.
trials: 400
data: {type: function, n: 40, spacing: even, noise_variance: 0.1}
model: {type: spline, knots: 20}
sweep:
  formula: [sin(pi*x), sin(20*x^2)*exp(-x)/2]
compare:
  curvature: {regularizer.type: curvature, sweep: {lambda: 1e-7:1:22}}
  decay: {sweep: {lambda: 1e-3:30:19}}
figures:
  - {x: dof, y: eout, by: variant, at: {formula: sin(pi*x)}, limits: [0.09, 0.25],
     title: Curvature beats decay on a smooth target}
  - {x: dof, y: eout, by: variant, at: {formula: sin(20*x^2)*exp(-x)/2},
     title: On a rough target it has no advantage}
  - {type: fits, by: [formula, variant], title: The best fit under each penalty}
expect:
  - {claim: On the smooth target curvature leaves little beyond the noise,
     metric: eout - noise_variance, at: {variant: curvature, formula: sin(pi*x), lambda: best}, below: 0.017}
  - {claim: Decay leaves about twice that or more,
     metric: eout - noise_variance, at: {variant: decay, formula: sin(pi*x), lambda: best}, above: 0.031}
  - {claim: On the rough target decay is ahead,
     metric: eout, at: {variant: decay, formula: sin(20*x^2)*exp(-x)/2, lambda: best},
     below: {variant: curvature}}
