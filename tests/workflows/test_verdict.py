import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score

import overfit
from overfit.core.batch import Batch
from overfit.workflows.evidence import Estimate, HonestFit, auc

TABLES = Path(__file__).parent.parent / "fixtures" / "tables"


def tune(table, target="y", **options):
    return overfit.tune(table, target=target, **{"jobs": 1, "trials": 1} | options).summary


def line(summary, start):
    return next((text for text in summary["verdict"] if text.startswith(start)), "")


def frame(rows, columns="abc", seed=0):
    """Unrelated columns, and noise to add to a target."""
    *x, noise = np.random.default_rng(seed).normal(size=(len(columns) + 1, rows))
    return pd.DataFrame(dict(zip(columns, x, strict=True))), noise


class TestASignal:
    def test_unrelated_random_walks_have_none(self):
        summary = tune(TABLES / "walks.csv", time="t")
        assert not summary["beats_constant"]
        assert "drifts" in line(summary, "Beats")

    def test_a_walk_that_drives_the_target_is_one(self):
        steps, noise = frame(200)
        x = steps.cumsum()
        summary = tune(x.assign(t=range(200), y=2 * x.a + noise), time="t")
        assert summary["beats_constant"]
        assert summary["effects"].keys() <= {"a"}

    def test_four_groups_are_too_few_to_show_one(self):
        assert not tune(TABLES / "four-groups.csv", group="g", trials=None)["beats_constant"]

    def test_a_class_that_the_first_rows_lack_leaves_a_constant(self):
        summary = tune(TABLES / "rare-class.csv", time="t")
        assert (summary["verdict"][0], summary["warnings"]) == ("Choice: a constant.", [])
        assert summary["auc"] == 0.5

    def test_a_constant_target_has_none(self):
        summary = tune(frame(30)[0].assign(y=7.5))
        assert (summary["verdict"][0], summary["beats_constant"]) == ("Choice: a constant.", False)


class TestTheErrorToQuote:
    def test_a_rare_class_has_the_constant_and_the_auc_beside_it(self):
        x, noise = frame(600)
        table = x.assign(y=x.a + noise > 2.2, test=np.arange(600) % 2)
        results = overfit.tune(table, target="y", trials=1, set={"test_where": "test == 1"})
        held, summary = table[table.test == 1], results.summary
        assert summary["quoted"]["constant"] == pytest.approx(held.y.mean())
        assert summary["auc"] == pytest.approx(
            roc_auc_score(held.y, results.predict(held)["p(true)"])
        )
        said = f"A constant has {held.y.mean():.1%}. The AUC is {summary['auc']:.2f}."
        assert line(summary, "Error").endswith(said)

    def test_the_auc_counts_ties_half(self):
        scores, y = np.random.default_rng(0).integers(0, [5, 2], size=(99, 2)).T
        rows = Batch(np.zeros((1, 99, 0)), 2.0 * y[None, :, None] - 1)
        assert auc([HonestFit(rows, rows, scores)]) == pytest.approx(roc_auc_score(y, scores))

    @pytest.mark.parametrize("wrong", [0, 30, 500])
    def test_a_share_of_independent_rows_has_wilsons_interval(self, wrong):
        p = wrong / 1000
        ours = Estimate(p, math.sqrt(p * (1 - p) / 999), 1000).interval_of_share(1000)
        theirs = stats.binomtest(wrong, 1000).proportion_ci(method="wilson")
        assert ours == pytest.approx(theirs, rel=0.01, abs=1e-12)

    @pytest.mark.parametrize("groups", [4, 10, 100])
    def test_the_interval_covers_a_variance_that_groups_share(self, groups):
        rng = np.random.default_rng(groups)
        losses = (rng.normal(size=(2000, groups, 1)) + rng.normal(size=(2000, groups, 20))) ** 2
        ends = [Estimate(g.mean(), stats.sem(g), groups).interval() for g in losses.mean(2)]
        assert 0.93 < np.mean([low < 2 < high for low, high in ends]) < 0.99

    def test_later_rows_are_reported_only_where_they_are_worse(self):
        x, noise = frame(300)
        x["day"] = pd.date_range("2020-01-01", periods=300)
        assert "later" not in tune(x.assign(y=x.a + noise))
        table = x.assign(y=x.a + noise + np.arange(300) / 50)
        summary = tune(table.sample(frac=1, random_state=0))
        early, late = table[:240], table[240:]
        errors = np.polyval(np.polyfit(early.a, early.y, 1), late.a) - late.y
        assert summary["later"] == pytest.approx(np.sqrt((errors**2).mean()), rel=0.03)
        assert "--time day" in line(summary, "Worse on later rows")
        assert "later" not in tune(table, time="day")

    def test_an_error_that_grows_fast_is_worse_on_later_rows(self):
        x, noise = frame(500)
        drift = np.maximum(np.arange(500) - 400, 0) ** 2 / 600
        table = x.assign(day=pd.date_range("2020-01-01", periods=500), y=x.a + noise + drift)
        assert tune(table)["later"] == pytest.approx(
            np.sqrt(1 + (drift[400:] ** 2).mean()), rel=0.05
        )

    @pytest.mark.parametrize("years", [5, 6, 7, 8])
    def test_a_few_years_have_one(self, years):
        x, noise = frame(40 * years)
        summary = tune(x.assign(year=np.arange(len(x)) % years, y=3 * x.a + noise), time="year")
        assert summary["quoted"]["value"] == pytest.approx(1, abs=0.15)
        assert summary["beats_constant"]


class TestTheColumns:
    def test_they_are_ranked_on_one_scale_whatever_their_units(self):
        x, noise = frame(400, "abcdef")
        kind = np.where(x.pop("c") > 0, "u", "v")
        table = x.assign(y=x.a - 3 * x.b + 4 * (kind == "u") + noise, a=x.a / 1e3, b=x.b * 1e3)
        summary = tune(table.assign(kind=kind))
        assert list(summary["effects"]) == ["b", "kind", "a"]
        assert summary["effects"] == pytest.approx({"b": -3, "kind": 2, "a": 1}, abs=0.25)
        assert summary["leak"] == []

    @pytest.mark.parametrize("seed", range(5))
    def test_twin_columns_of_noise_are_not_named(self, seed):
        x, noise = frame(300, "abcd", seed)
        table = x.assign(y=5 * x.a + 5 * x.b + noise, d=x.c + x.d / 100)
        assert tune(table)["effects"].keys() == {"a", "b"}

    def test_gaps_that_matter_count_for_their_column(self):
        x, noise = frame(300)
        gaps = np.arange(300) % 3 == 0
        assert list(tune(x.assign(b=x.b.mask(gaps), y=3 * gaps + noise))["effects"]) == ["b"]

    def test_parts_of_the_target_are_a_leak_until_they_are_dropped(self):
        x, noise = frame(100)
        table = x.assign(paid=3 * x.a + noise, **{"tax due": x.b + x.c})
        table["y"] = table.paid + table["tax due"]
        summary = tune(table.drop(columns="c"))
        assert summary["leak"] == ["paid", "tax due"]
        assert '--drop paid --drop "tax due"' in line(summary, "Possible leak")
        assert tune(table, drop=summary["leak"])["leak"] == []

    def test_a_leak_is_found_though_a_few_rows_carry_most_of_a_column(self):
        x, _ = frame(60)
        table = x.assign(b=x.b**5).eval("y = 9 * a + b")
        assert set(tune(table)["leak"]) == {"a", "b"}

    @pytest.mark.parametrize(
        "derive",
        [np.exp, lambda a: a > 0.3, lambda a: np.array(list("qpr"))[np.digitize(a, [-1, 0])]],
    )
    def test_a_column_that_the_target_was_made_from_is_a_leak(self, derive):
        x, noise = frame(150)
        assert tune(x.assign(y=derive(x.a / 2)))["leak"] == ["a"]
        assert tune(x.assign(y=derive(x.a / 2 + noise / 10)))["leak"] == []

    def test_the_class_under_another_name_is_a_leak_and_no_warning(self):
        x, noise = frame(80)
        summary = tune(x.assign(y=noise > 0, alive=np.where(noise > 0, "yes", "no"), d=x.a + x.b))
        assert (summary["leak"], summary["warnings"]) == (["alive"], [])


class TestAFewWholeNumbers:
    def test_labels_are_classes_unless_told(self):
        wine = load_wine(as_frame=True).frame.iloc[:, [0, 6, 9, 12, 13]]
        summary = tune(wine, "target")
        assert summary["classes"] == ["0", "1", "2"]
        assert "--number target" in line(summary, "Target")
        summary = tune(wine, "target", number="target")
        assert (summary["classes"], line(summary, "Target")) == ([], "")

    @pytest.mark.parametrize("kind", ["scores", "counts", "noise"])
    def test_quantities_stay_a_number(self, kind):
        x, noise = frame(1500)
        rng = np.random.default_rng(1)
        y = {
            "scores": (x.a + x.b + noise / 3).round().clip(-2, 2),
            "counts": rng.poisson(np.exp(x.a / 2 + x.b / 3)),
            "noise": rng.integers(4, size=1500),
        }
        summary = tune(x.assign(y=y[kind]))
        assert summary["classes"] == []
        assert "--category y" in line(summary, "Target")

    def test_the_options_settle_it(self, cli):
        x, noise = frame(60)
        x.assign(c=np.arange(60) % 3, y=np.digitize(x.a + noise, [-1, 1])).to_csv(
            "t.csv", index=False
        )
        options = ["--category", "y", "--category", "c", "--drop", "b", "--trials", 1, "--no-plots"]
        status, out, _ = cli("tune", "t.csv", "--target", "y", *options)
        assert status == 0
        assert "Predicting y (classes 0, 1, 2) from a, c (text, 3 values)." in out

    def test_two_values_may_be_a_number(self):
        x, noise = frame(60)
        assert tune(x.assign(y=1 * (x.a > noise)), number=["y"])["errors"] == ["squared"]

    def test_a_value_too_rare_for_a_class_is_named(self):
        x, _ = frame(200)
        y = np.r_[9, 1 + x.to_numpy().argmax(1)[1:]]
        assert "9 is too rare" in line(tune(x.assign(y=y)), "Target")


@pytest.mark.parametrize(
    "change",
    [
        {"model.type": "polynomial", "degree": 2},
        {"model.type": "spline", "knots": 4},
        {"model.features": ["a", "a*b"]},
        {"ensemble.type": "bagging", "members": 3},
        {"validation.method": "holdout"},
        {"validation.method": "gcv"},
        {"test_fraction": 0.3},
    ],
)
def test_the_verdict_holds_for_other_models_and_splits(change):
    x, noise = frame(120)
    summary = tune(x.assign(y=3 * x.a + noise), set=change)
    assert (summary["beats_constant"], list(summary["effects"])) == (True, ["a"])


class TestPublicTables:
    @pytest.fixture(autouse=True)
    def folder(self, reference_data, monkeypatch):
        monkeypatch.chdir(reference_data)

    def test_the_columns_of_credit_and_diabetes(self):
        credit = list(tune("tables/credit.csv", "Balance")["effects"])
        assert credit[0] == "Limit"
        assert not {"Gender", "Married", "Ethnicity", "Education"} & set(credit)
        assert set(list(tune("diabetes.data", "Y")["effects"])[:2]) == {"BMI", "S5"}

    def test_bikes(self):
        assert set(tune("tables/bikes.csv", "cnt")["leak"]) == {"casual", "reg"}
        summary = tune("tables/bikes.csv", "cnt", drop=["casual", "reg"])
        assert summary["later"] == pytest.approx(1147, rel=0.1)

    def test_glass_is_classes_and_the_quality_of_wine_a_number(self):
        glass = tune("tables/glass.csv", "Type")
        assert (len(glass["classes"]), glass["beats_constant"]) == (6, True)
        assert tune("tables/wine-quality.csv", "quality")["classes"] == []
