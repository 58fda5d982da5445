"""From a config to totals over its trials. Read in this order:

job         a learner on a source of data, tried out on the first trial's rows
plan        the sweep's points, grouped into jobs
evaluate    one job on some trials: draw, split, fit and score
metrics     what is measured of each fit; `criteria` has those that estimate Eout from Ein
selection   each trial's choice among the candidates
statistics  means and error bars that merge
run         all jobs on all trials, in chunks that any process can take

Two more can wait: `record` keeps what figures need, and `references` checks that the columns and
points which figures and checks name will exist.
"""
