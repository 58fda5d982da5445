"""What a whole run shows of the exact solvers."""

import numpy as np
import pytest
from support import run

from overfit import InputError


def classes(n, p, count):
    x = np.random.default_rng(0).normal(size=(n, p)).round(3)
    return [[*row, f"c{i % count}"] for i, row in enumerate(x.tolist())]


@pytest.mark.parametrize("loss", ["squared", "cross_entropy"])
@pytest.mark.parametrize("penalty", ["l1", "l2"])
@pytest.mark.parametrize(("lambdas", "warned"), [([0, 1], True), ([0.1, 1, 10], False)])
def test_dependent_columns_get_a_warning_only_without_a_penalty(loss, penalty, lambdas, warned):
    rows = [[a, b, a + 2 * b, label] for a, b, label in classes(60, 2, 2)]
    results = run(
        data={"type": "table", "rows": rows},
        model={"type": "linear", "loss": loss},
        regularizer={"type": penalty},
        sweep={"lambda": lambdas},
    )
    assert any("combinations" in text for text in results.summary["warnings"]) == warned


def test_many_classes_on_few_rows_are_within_the_limit():
    data = {"type": "table", "rows": classes(24, 1400, 4)}
    dof = run(data=data, model={"type": "linear"}, sweep={"lambda": [1e-6, 1e12]}).curves["dof"]
    assert dof[1] == pytest.approx(3, abs=1e-3)  # the biases
    assert 3 < dof[0] <= 3 * 24


def test_too_many_classes_on_many_rows_are_refused():
    with pytest.raises(InputError, match="60 classes × 100 independent features"):
        run(data={"type": "table", "rows": classes(180, 100, 60)}, model={"type": "linear"})
