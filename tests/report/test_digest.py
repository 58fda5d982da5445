"""The table that a run prints."""

import yaml
from support import run

from overfit.report.digest import around_the_best

SINE = yaml.safe_load("""
trials: 20
data: {type: function, formula: sin(pi*x), n: 15, noise_variance: 0.1}
model: {type: polynomial, degree: 3}
""")


def shown(**changes):
    results = run(SINE | changes)
    digest = around_the_best(results)
    starred = [cells[1:] for cells, marked in digest.rows if marked]
    return results, [cells[1] for cells, _ in digest.rows], starred, digest.caption


def test_a_star_marks_only_a_choice():
    assert not shown(sweep={"n": [10, 20, 40], "lambda": [1]})[2]
    variants = {"fixed": {}, "tuned": {"sweep": {"lambda": [0.1, 10]}}}
    assert [cells[0] for cells in shown(compare=variants)[2]] == ["tuned"]


def test_a_learning_curve_at_its_best_points_says_so_instead_of_starring_every_row():
    _, rows, starred, caption = shown(sweep={"n": "10:120:12", "lambda": [0.1, 10]})
    assert (len(rows), starred, caption) == (12, [], "At the λ with the lowest Eout")


def test_a_long_sweep_shows_the_best_its_next_points_the_ends_and_the_peak():
    data = {"type": "linear", "inputs": 240, "n": 37, "noise_variance": 0.1}
    results, rows, starred, _ = shown(
        data=data, model={"type": "linear"}, sweep={"terms": "1..240"}
    )
    best, peak = results.best()["terms"], results.curves["terms"][results.curves["eout"].argmax()]
    assert 33 <= peak <= 39 and starred[0][0] == str(best)
    assert {1, 240, peak, best, max(best - 1, 1), min(best + 1, 240)} <= {*map(int, rows)}
    assert 8 <= len(rows) <= 16


def test_the_peak_of_a_long_learning_curve_is_shown():
    data = {"type": "linear", "inputs": 23, "noise_variance": 0.1}
    results, rows, _, _ = shown(data=data, model={"type": "linear"}, sweep={"n": "2..241"})
    assert str(results.curves["n"][results.curves["eout"].argmax()]) in rows
