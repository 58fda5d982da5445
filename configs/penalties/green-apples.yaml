title: A few varied examples beat many narrow ones
topic: 2.4 More data, and fewer parameters
about: >-
  Half of all apples are green. A sample with only red ones teaches that apples are redder than
  oranges, and more of the same only makes the model surer of it. A small sample with both
  colours teaches it to rely on smoothness and size, which hold for fresh fruit too.
trials: 200
error: misclassification
data: {type: apples}
model: {type: linear}
regularizer: {lambda: 1}
sweep:
  n: [10, 20, 50, 100, 200, 500, 1000]
compare:
  only red apples: {green: 0}
  red and green apples: {green: 0.5}
figures:
  - {x: n, y: eout, by: variant, limits: [0, 0.35]}
expect:
  - {claim: 20 varied examples beat 1000 narrow ones,
     metric: eout, at: {variant: red and green apples, n: 20},
     below: {variant: only red apples, n: 1000}}
  - {claim: More narrow examples make it worse,
     metric: eout, at: {variant: only red apples, n: 1000}, above: {n: 20}}
  - {claim: The narrow sample's Ein gives no warning,
     metric: ein, at: {variant: only red apples, n: 1000}, below: 0.05}
