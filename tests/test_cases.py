"""Small inputs on which regularization tools commonly go wrong, run end to end."""

import numpy as np
import pytest
from support import T, one, run, table

from overfit import InputError
from overfit.engine.evaluate import with_patience
from overfit.engine.selection import Candidates, Selection
from overfit.models.learner import Axis

UNSCALED = {"type": "linear", "scale": False}
LOO = {"method": "loo", "nested": 0}


def noise(seed, rows, columns):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, columns)), rng.normal(size=rows)


@pytest.mark.parametrize(
    ("regularizer", "weights"),
    [
        ({"type": "l2"}, [2, 1]),
        ({"type": "l2", "penalize_bias": True}, [1.548387, 1.129032]),
        ({"type": "l1"}, [1.95, 1.1]),
    ],
)
@pytest.mark.parametrize("training", [None, {"optimizer": "gd", "epochs": 500}])
def test_lambda_has_one_meaning(regularizer, weights, training):
    data, regularizer = {"type": "table", "rows": T}, regularizer | {"lambda": 1}
    results = run(data=data, model=UNSCALED, regularizer=regularizer, training=training)
    assert results.weights["weight"][-2:] == pytest.approx(weights, abs=1e-6)


@pytest.mark.parametrize("kind", ["l1", "l2"])
def test_a_free_bias_absorbs_a_shift(kind):
    x, y = np.transpose(T)
    low, high = (
        run(data=table(x, y + shift), model=UNSCALED, regularizer={"type": kind, "lambda": 1})
        for shift in (0, 100)
    )
    assert high.weights["weight"] - low.weights["weight"] == pytest.approx([100, 0], abs=1e-10)


@pytest.mark.parametrize("scale", [True, False])
def test_lambda_zero_is_no_penalty(scale):
    results = run(
        data=table(np.linspace(0, 1, 16), np.resize([1, -1], 16)),
        model={"type": "polynomial", "basis": "monomial", "scale": scale},
        regularizer={"lambda": 0},
        sweep={"degree": [9, 12, 15]},
    )
    assert results.curves["ein"] == pytest.approx([0.756141, 0.627317, 0], abs=1e-6)


def test_leave_one_out_at_tiny_lambda():
    data, sweep = {"type": "table", "rows": T}, {"lambda": [0, 1e-14, 1]}
    results = run(data=data, model=UNSCALED, validation=LOO, sweep=sweep)
    assert results.curves["eval"] == pytest.approx([2.233560, 2.233560, 2.276048], abs=1e-6)


def test_leave_one_out_with_more_columns_than_rows():
    x, y = noise(0, 3, 4)
    results = run(data=table(x, y), model=UNSCALED, validation=LOO, sweep={"lambda": [0, 1]})
    for lam, found in zip([0, 1], results.curves["eval"], strict=True):
        errors = []
        for i in range(3):
            a, b = np.delete(x, i, 0), np.delete(y, i)
            centred = np.vstack([a - a.mean(0), np.sqrt(lam) * np.eye(4)])
            w = np.linalg.lstsq(centred, np.r_[b - b.mean(), np.zeros(4)], rcond=1e-10)[0]
            errors.append((y[i] - b.mean() - (x[i] - a.mean(0)) @ w) ** 2)
        assert found == pytest.approx(np.mean(errors))


def test_the_lasso_on_powers():
    x = np.linspace(0, 1, 15)
    results = run(
        data=table(x, np.sin(2 * np.pi * x)),
        model={"type": "polynomial", "degree": 10, "basis": "monomial", "scale": False},
        regularizer={"type": "l1", "lambda": 0.0003},
    )
    assert np.flatnonzero(results.weights["weight"][1:]).tolist() == [0, 1, 2, 4, 7]
    assert results.curves["eaug"].item() == pytest.approx(0.00184929, abs=1e-8)


def test_the_lasso_on_tied_columns_is_optimal():
    x, y = noise(1, 12, 3)
    x = np.column_stack([x, x[:, 0], x[:, 1] > 0, x[:, 1] <= 0])
    results = run(data=table(x, y), model=UNSCALED, regularizer={"type": "l1", "lambda": 0.5})
    bias, *w = results.weights["weight"]
    pull = 2 * x.T @ (y - bias - x @ w)
    assert np.abs(pull).max() <= 0.5 + 1e-9
    assert pull[np.nonzero(w)] == pytest.approx(0.5 * np.sign(w)[np.nonzero(w)])


@pytest.mark.parametrize("kind", ["l1", "l2"])
def test_the_edge_of_the_grid_on_pure_noise(kind):
    blocks = {"data": table(*noise(2, 40, 20)), "model": {"type": "linear"}, "validation": {}}
    blocks["regularizer"] = {"type": kind}
    [warning] = run(blocks, sweep={"lambda": [0.01, 0.1, 1]}).summary["warnings"]
    assert "edge of the grid" in warning
    [warning] = run(blocks, sweep={"lambda": "auto"}).summary["warnings"]
    assert "no better than a constant" in warning


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [2, 0, 3, 1]])
def test_one_standard_error(order):
    lambdas, errors = np.array([0.01, 0.1, 1, 10])[order], np.array([1.05, 1, 1.08, 1.5])[order]
    candidates = [Candidates(np.argsort(-lambdas), lines) for lines in (None, np.zeros(4))]
    picks = Selection(candidates, [], tie=0).choose(errors[None], np.full((1, 4), 0.1))
    assert lambdas[picks[0]].tolist() == [0.1, 1]


def test_scaling_is_learnt_inside_each_fold():
    data = table([1, 2, 3, 4, 5, 6, 7, 100], range(1, 9))
    results = run(data=data, model={"type": "linear"}, regularizer={"lambda": 1}, validation=LOO)
    assert results.curves["eval"].item() == pytest.approx(804.3815, abs=1e-4)


def test_sorted_rows_are_shuffled():
    x, e = noise(3, 100, 1)
    y, order = np.sin(2 * x[:, 0]) + 0.3 * e, np.argsort(x[:, 0])

    def error(rows, **keys):
        model, validation = {"type": "polynomial", "degree": 5}, {"folds": 5, **keys}
        results = run(data=table(x[rows], y[rows]), model=model, validation=validation, trials=20)
        return results.curves["eval"].item()

    assert error(order) == pytest.approx(error(slice(None)), rel=0.25)
    assert error(order, shuffle=False) > 5 * error(order)


def test_repeated_rows_stay_in_one_fold():
    x, y = noise(4, 20, 30)
    results = run(data=table(x.repeat(3, 0), y.repeat(3)), model={"type": "linear"}, validation={})
    assert results.curves["eval"].item() > 0.5
    assert any("kept together" in note for note in results.summary["notes"])


def test_a_rare_class_is_named():
    rows = [[i, "common"] for i in range(9)] + [[9, "rare"]]
    with pytest.raises(InputError, match=r"rare.*\b1\b|\b1\b.*rare"):
        run(data={"type": "table", "rows": rows}, model={"type": "linear"}, validation={})


def test_the_winners_score_flatters_and_nested_does_not():
    results = run(
        data={"type": "linear", "inputs": 40, "informative": 0, "n": 30, "noise_variance": 1},
        model={"type": "linear"},
        validation={"folds": 5, "nested": 5},
        sweep={"features": [f"x{i + 1}" for i in range(40)]},
        trials=100,
    )
    row = results.selection.row(0)
    assert row["eval"] + 3 * row["eval_se"] < 1 < row["eout"] - 3 * row["eout_se"]
    assert row["nested"] == pytest.approx(row["eout"], abs=0.04 + 3 * row["nested_se"])


def follow(errors, patience):
    asked = []

    def checks():
        for error in errors:
            asked.append(error)
            yield {"eval": np.full((1, 1, 1), float(error))}

    axis = Axis("epoch", range(len(errors)), stepwise=True, patience=patience)
    seen = [scores["eval"].item() for scores in with_patience(axis, checks())]
    selection = Selection([Candidates(np.arange(len(errors)))], [], tie=0)
    return len(asked), selection.choose(np.array([seen]), np.zeros(1)).item()


def test_the_best_epoch_is_chosen_when_the_epochs_run_out():
    assert follow([5, 3, 4, 4.5], patience=100) == (4, 1)


def test_patience():
    assert follow([5, 3, 4, 4, 2], patience=2) == (4, 1)
    assert follow([5, 3, 4, 4, 2], patience=3) == (5, 4)


def test_noise_is_not_bias():
    data = {"type": "function", "formula": "2*x", "n": 20, "noise_variance": 1}
    row = run(data=data, model={"type": "linear"}, bias_variance=True).curves.row(0)
    assert abs(row["bias"]) < 4 * row["bias_se"] < 0.02
    assert row["noise"] == 1
    assert row["bias"] + row["variance"] + row["noise"] == pytest.approx(row["eout"])


def test_rounding_does_not_choose_a_higher_degree():
    data, model = {"type": "legendre", "order": 3, "n": 20}, {"type": "polynomial"}
    results = run(data=data, model=model, validation={}, sweep={"degree": "0..7"}, trials=100)
    assert set(results.choices["degree"]) == {3}
    assert one(results.selection, "degree") == results.best()["degree"] == 3
