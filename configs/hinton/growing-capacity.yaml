title: A network's capacity grows as it trains
topic: 5.3 Networks
about: >-
  This network has 31 weights, which start very small. Its effective number of parameters is
  measured from how closely the fits follow the noise. It first learns a linear function, and stays
  for a while near that model's 4. Then its units begin to bend, and the count climbs. In the very
  first epochs it has learnt nothing yet, and the count is 0.
trials: 600
data: {type: function, formula: x1 + x2 - x3 + sin(3*x1)*x2/2, inputs: 3, n: 40, noise_variance: 0.25}
model: {type: network, hidden: 6}
training: {optimizer: gd, learning_rate: 0.1, init_scale: 0.01, epochs: 1500, check_every: 20}
figures:
  - {x: epoch, y: dof, xscale: linear, lines: [{y: inputs + 1, label: a linear model}]}
expect:
  - {claim: Once it has learnt the linear part it has about that model's 4 parameters,
     metric: dof, at: {epoch: 80}, value: 4, within: 0.9}
  - {claim: The count then grows,
     metric: dof, at: {epoch: 700}, above: {epoch: 80}, below: {epoch: 1500}}
  - {claim: It stays well below the number of weights,
     metric: dof / nonzero, at: {epoch: 1500}, below: 0.6}
