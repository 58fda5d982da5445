title: Stopping early and weight decay agree at equal effective parameters
topic: 5.5 Networks
about: >-
  Gradient descent from 0 fits the strong directions of a linear model first, and weight decay
  shrinks the weak ones most. So both trace nearly one curve of Eout against the effective number of
  parameters, which for descent is measured. They are not identical: toward the unpenalised fit,
  descent is the better of the two.
trials: 4000
data: {type: linear, inputs: 20, n: 30, noise_variance: 1}
model: {type: linear, bias: false}
compare:
  early stopping: {training: {optimizer: gd, learning_rate: 0.02, epochs: 120, check_every: 2}}
  weight decay: {sweep: {lambda: 2:2000:25}}
figures:
  - {x: dof, y: eout, by: variant}
expect:
  - {claim: Decay at λ = 20 has about 10 effective parameters,
     metric: dof, at: {variant: weight decay, lambda: 20}, value: 10, within: 0.3}
  - {claim: So has descent after 22 epochs,
     metric: dof, at: {variant: early stopping, epoch: 22}, value: 10, within: 0.45}
  - {claim: There decay has this Eout,
     metric: eout, at: {variant: weight decay, lambda: 20}, value: 1.52, within: 0.025}
  - {claim: And descent nearly the same,
     metric: eout, at: {variant: early stopping, epoch: 22}, value: 1.52, within: 0.025}
