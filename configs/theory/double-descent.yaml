title: Eout peaks where the weights equal the rows, and weight decay removes the peak
topic: 2.7 More data, and fewer parameters
about: >-
  The target uses 120 inputs, and the model the first p of them, on 40 rows. Least squares is worst at
  p = N, where it can just fit every row. Beyond that, the fit with the smallest weights gets better
  again. The exact formula is that of Belkin, Hsu and Xu (2020); within one of p = N the mean is
  infinite. With weight decay there is no peak, and every input that is added helps.
trials: 300
data: {type: linear, inputs: 120, n: 40, noise_variance: 0.04}
model: {type: linear, bias: false}
sweep:
  terms: [2, 10, 18, 24, 30, 34, 37, 43, 46, 50, 60, 75, 95, 120]
compare:
  least squares: {}
  weight decay: {sweep: {lambda: [0.5, 5, 20, 60, 120]}}
figures:
  - x: terms
    y: eout
    by: variant
    xscale: linear
    limits: [0, 7]
    xlabel: Weights, p
    labels: {terms: p}
    lines:
      - {x: n, label: p = N}
      - label: exact formula
        y: >-
          where(terms < n, (1 - terms/inputs + noise_variance) * (1 + terms/(n - terms - 1)),
          terms/inputs * (1 - n/terms) + (1 - terms/inputs + noise_variance) * (1 + n/(terms - n - 1)))
expect:
  - {claim: Eout at p = 10, source: "Belkin, Hsu and Xu's formula",
     metric: eout, at: {variant: least squares, terms: 10}, value: 1.2866, within: 0.055}
  - {claim: Eout at p = 30, source: "Belkin, Hsu and Xu's formula",
     metric: eout, at: {variant: least squares, terms: 30}, value: 3.4233, within: 0.42}
  - {claim: Eout at p = 60, source: "Belkin, Hsu and Xu's formula",
     metric: eout, at: {variant: least squares, terms: 60}, value: 1.8435, within: 0.14}
  - {claim: Eout at p = 120, source: "Belkin, Hsu and Xu's formula",
     metric: eout, at: {variant: least squares, terms: 120}, value: 0.7269, within: 0.025}
  - {claim: With weight decay Eout falls right through p = N,
     metric: eout, at: {variant: weight decay, terms: 46, lambda: best},
     below: {terms: 24}, above: {terms: 75}}
