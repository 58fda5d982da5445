title: As decay is relaxed, a network goes from a line to a curve to steps
topic: 5.2 Networks
about: >-
  Small weights keep tanh units in their straight middle, so the whole network is nearly linear.
  Larger ones let them bend, and very large ones turn them into switches. The target is two steps,
  which only switches can follow. Strong decay also flattens the line, so it does a little worse
  than least squares.
trials: 20
data: {type: function, formula: sign(x + 0.5)/2 + sign(x - 0.4)/4, n: 60, spacing: even,
       noise_variance: 0.005}
compare:
  straight line: {model: {type: linear}}
  network:
    model: {type: network, hidden: 6}
    training: {epochs: 4000, check_every: 200, learning_rate: 0.03}
    sweep: {lambda: [3, 0.3, 0.001]}
figures:
  - {type: fits, at: {variant: network, lambda: [3, 0.3, 0.001], epoch: 4000}}
expect:
  - {claim: Under strong decay the network does no better than a straight line,
     metric: eout, at: {variant: network, lambda: 3, epoch: 4000}, above: {variant: straight line}}
  - {claim: Under less it bends and beats the line,
     metric: eout, at: {variant: network, lambda: 0.3, epoch: 4000}, below: {variant: straight line}}
  - {claim: Under almost none it finds the steps,
     metric: eout, at: {variant: network, lambda: 0.001, epoch: 4000}, below: 0.025}
  - {claim: Steps take weights that are far larger,
     metric: omega, at: {variant: network, lambda: 0.001, epoch: 4000}, above: 50}
