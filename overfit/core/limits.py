"""Sizes past which a request is refused before anything large is allocated."""

FEATURES = 5_000
ACTIVE_WEIGHTS = 5_000  # classes × independent features in exact logistic regression
CELLS = 500_000_000  # rows × inputs of a table
NETWORK_WEIGHTS = 10_000_000
SWEEP_POINTS = 100_000
TRIALS = 100_000_000
EPOCHS = 10_000_000
MEMBERS = 10_000
LISTED_WEIGHTS = 100_000  # of one model in weights.csv
EXPORTED = 20_000_000  # numbers in the files of `overfit export`
ORDER = 1_000  # of a Legendre target
CONFIG_BYTES = 1_000_000
CONFIG_VALUES = 300_000  # counted with every alias expanded
CONFIG_DEPTH = 20
FORMULA_LENGTH = 2_000
FORMULA_DEPTH = 100

# An error bar squares a squared error, and floating point ends near 1e±308.
MAGNITUDE = 1e70
