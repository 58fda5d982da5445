"""Runs on given rows, where real tables are awkward."""

import numpy as np
import pytest
from support import one, run, table

from overfit import InputError
from overfit.models.export import SavedModel

LINEAR = {"type": "linear"}


@pytest.mark.parametrize("step", [1, 0.1])
@pytest.mark.parametrize("rows", [30, 2000])
@pytest.mark.parametrize(
    "model", [LINEAR, LINEAR | {"loss": "cross_entropy"}, {"type": "polynomial", "degree": 1}]
)
def test_a_column_that_is_a_difference_of_large_ones_adds_nothing(model, rows, step):
    rng = np.random.default_rng(0)
    year, age = 2015 + step * rng.integers(6, size=rows), 20 + step * rng.integers(9, size=rows)
    y = rng.integers(2, size=rows)
    two, three = (
        run(data=table(np.column_stack(columns), y), model=model, validation={})
        for columns in ([year, age], [year, age, year - age])
    )
    for name in ("ein", "eval"):
        assert three.curves[name] == pytest.approx(two.curves[name], rel=1e-7)
    assert np.abs(three.weights["weight"][1:]).max() < 100


def test_paired_error_bars_hold_on_a_sorted_table():
    rng = np.random.default_rng(1)
    x = rng.normal(size=5000)
    y = x + 0.5 * rng.normal(size=5000)
    order, blocks = np.argsort(y), {"sweep": {"terms": [0, 1]}, "baseline": {"terms": 0}}
    results = run(blocks, data=table(x[order], y[order]), model=LINEAR, validation={})
    expected = np.std((y - x) ** 2 - y**2) / 5000**0.5
    assert results.curves["eval_diff_se"][1] == pytest.approx(expected, rel=0.3)
    assert one(results.selection, "nested_diff_se") == pytest.approx(expected, rel=0.3)


def test_a_real_signal_is_not_called_a_constant_under_a_holdout():
    for seed in range(12):
        x, noise = np.random.default_rng(seed).normal(size=(2, 200))
        blocks = {"validation": {"size": 0.2}, "sweep": {"lambda": "auto"}}
        results = run(blocks, data=table(x, 0.7 * x + noise), model=LINEAR)
        assert not any("constant" in warning for warning in results.summary["warnings"])


def test_files_of_one_name_stay_apart(tmp_path):
    for folder, rows in (("a", "0,0\n1,1\n2,3"), ("b", "0,0\n1,9\n2,3")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "t.csv").write_text(rows)
    files = [tmp_path / folder / "t.csv" for folder in "ab"]
    results = run(data={"type": "table"}, model=LINEAR, sweep={"file": files})
    assert results.curves["file"].tolist() == ["a/t.csv", "b/t.csv"]


def test_losses_are_compared_by_one_error():
    blocks = {"data": table(range(8), [0, 1] * 4), "sweep": {"loss": ["squared", "cross_entropy"]}}
    with pytest.raises(InputError, match="different errors"):
        run(blocks, model=LINEAR)
    assert run(blocks, model=LINEAR, error="misclassification", validation={}).selection.size == 1


def test_nested_is_off_by_default_where_a_class_is_too_rare_for_it():
    data = {"type": "table", "rows": [[i, "b" if i in (3, 7) else "a"] for i in range(12)]}
    results = run(data=data, model=LINEAR, validation={}, sweep={"lambda": [0.1, 1]})
    assert results.config["validation"]["nested"] == 0


def test_an_axis_has_no_value_where_it_has_no_effect():
    sweep = {"regularizer.type": ["none", "l2"], "lambda": [1, 10, 100]}
    results = run(data=table(range(9), range(9)), model=LINEAR, validation={}, sweep=sweep)
    assert [row["lambda"] for row in results.curves.rows()] == [None, 1, 10, 100]
    assert (results.model["chosen"], results.summary["warnings"]) == (
        {"regularizer.type": "none"},
        [],
    )


def test_of_several_training_runs_one_that_was_chosen_is_shipped():
    x, noise = np.random.default_rng(2).normal(size=(2, 40))
    y = np.sin(2 * x) + 0.5 * noise
    results = run(
        data=table(x, y),
        model={"type": "network", "hidden": 10},
        training={"epochs": 300, "patience": 10, "learning_rate": 0.05},
        validation={"size": 20, "shuffle": False, "nested": 0},
        trials=5,
    )
    error = ((SavedModel(results.model).estimate(x[20:, None])[:, 0] - y[20:]) ** 2).mean()
    scored = results.choices.where(epoch=results.model["chosen"]["epoch"])["eval"][0]
    assert error == pytest.approx(scored, rel=1e-4)


def test_long_paths_over_groups_are_scored_in_pieces_without_splitting_one():
    rng = np.random.default_rng(3)
    columns = np.column_stack([rng.normal(size=1500), np.arange(1500) // 7])
    data = table(columns, rng.normal(size=1500), group="x2", test_fraction=0.5)
    short, long = (run(data=data, model=LINEAR, sweep={"lambda": v}) for v in ([1], "1:9:5000"))
    assert long.curves["eout_se"][0] == pytest.approx(short.curves["eout_se"][0])


def test_a_polynomial_has_no_powers_of_two_values_and_no_products_of_one_columns_levels():
    rows = [[i % 7, "ab"[i % 2], i // 3 % 2, i % 5] for i in range(40)]
    model = {"type": "polynomial", "degree": 2, "basis": "monomial"}
    results = run(data={"type": "table", "rows": rows, "columns": [*"xtzy"]}, model=model)
    expected = "1 x t=a t=b z x^2 x*t=a x*t=b x*z t=a*z t=b*z"
    assert (" ".join(results.weights["term"]), results.summary["warnings"]) == (expected, [])


def test_error_bars_over_time_count_five_blocks():
    x, y = np.random.default_rng(4).normal(size=(2, 165)).cumsum(1)
    data = table(np.column_stack([x, np.arange(165)]), y, time="x2")
    blocks = {"model": LINEAR, "sweep": {"terms": [0, 1]}, "baseline": {"terms": 0}}

    def losses(degree, start, stop):
        fitted = np.polyfit(x[:start], y[:start], degree)
        return (np.polyval(fitted, x[start:stop]) - y[start:stop]) ** 2

    def bar(errors):
        return pytest.approx(np.reshape(errors, (5, -1)).mean(1).std(ddof=1) / 5**0.5)

    results = run(blocks, data=data, validation={})
    constant, line = (np.array([losses(d, s, s + 15) for s in range(15, 165, 15)]) for d in (0, 1))
    assert results.curves["eval_se"][1] == bar(line)
    assert results.curves["eval_diff_se"][1] == bar(line - constant)
    nested = run(data=data, model=LINEAR, validation={"nested": 5}).selection
    assert one(nested, "nested_se") == bar([losses(1, s, s + 27) for s in range(30, 165, 27)])
    tested = run(blocks, data=data | {"test_where": "x2 >= 115"})
    assert tested.curves["eout_se"][1] == bar(losses(1, 115, 165))


def test_dependent_columns_are_a_warning_only_without_a_penalty():
    x, y = np.random.default_rng(5).normal(size=(2, 20))
    blocks = {"data": table(np.column_stack([x, 2 * x]), y), "model": LINEAR}
    assert run(blocks, regularizer={"lambda": 1}).summary["warnings"] == []
    [warning] = run(blocks, regularizer={"lambda": 0}).summary["warnings"]
    assert "combinations of the others" in warning
