title: The VC bound holds, and is loose
topic: 2.3 More data, and fewer parameters
about: >-
  A straight boundary in the plane has VC dimension d = 3. With probability 1 − δ, Eout − Ein is
  then at most √((8/N) ln(4((2N)^d + 1)/δ)), whatever the data and however the boundary is chosen.
  Here δ = 0.1, and logistic regression separates two moons. Below about 170 points the bound
  exceeds 1 and promises nothing, and the mean gap is far below it throughout. The bound is from
  Learning From Data, chapter 2.
trials: 2000
error: misclassification
data: {type: moons}
model: {type: linear}
regularizer: {lambda: 0.1}
sweep:
  n: [10, 20, 40, 80, 160, 320]
figures:
  - x: n
    y: eout - ein
    yscale: log
    limits: [0.001, 10]
    ylabel: Generalization gap
    lines: [{y: sqrt(8/n * ln(4*((2*n)^3 + 1)/0.1)), label: VC bound}]
expect:
  - {claim: The gap is positive and shrinks with N,
     metric: eout - ein, at: {n: 40}, below: {n: 10}, above: {n: 320}}
  - {claim: "It holds: in nine trials of ten even Eout itself is far inside it",
     metric: eout_q90 / sqrt(8/n * ln(4*((2*n)^3 + 1)/0.1)), at: {n: 320}, below: 0.3}
  - {claim: The bound is over fifty times the mean gap,
     metric: sqrt(8/n * ln(4*((2*n)^3 + 1)/0.1)) / (eout - ein), at: {n: 80}, above: 50}
