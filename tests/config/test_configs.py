"""Keys, overrides and mistakes, as far as the plan."""

import pytest

from overfit import InputError
from overfit.workflows.experiment import prepare

BASE = """\
data: {type: legendre, order: 3, n: 12}
model:
  type: polynomial
  degree: 3
"""
SWEPT = BASE + "regularizer: {type: l2, penalize_bias: true}\nsweep: {lambda: [0.1, 1]}\n"


@pytest.fixture
def plan(tmp_path):
    def plan(text, values=None, **sweep):
        (tmp_path / "c.yaml").write_text(text, encoding="utf-8")
        axes = {f"sweep.{key}": axis for key, axis in sweep.items()}
        return prepare(tmp_path / "c.yaml", (values or {}) | axes)

    return plan


def test_setting_a_swept_key_removes_its_axis(plan):
    blocks = plan(SWEPT, {"lambda": 3, "data.n": 20}).resolved()
    assert (blocks["regularizer"]["lambda"], blocks["data"]["n"]) == (3, 20)
    assert "sweep" not in blocks


def test_a_sweep_replaces_a_plain_value(plan):
    assert plan(BASE, degree="1..2").points["degree"].tolist() == [1, 2]


def test_changing_a_type_replaces_its_block_and_keeps_the_axes_that_still_apply(plan):
    blocks = plan(SWEPT, {"regularizer.type": "L1"}).resolved()
    assert blocks["regularizer"] == {"type": "l1", "penalize_bias": False}
    assert blocks["sweep"] == {"lambda": [0.1, 1]}
    assert plan(SWEPT, {"regularizer.type": "none"}).size == 1
    assert plan(BASE, {"model.type": "network", "hidden": 3}).candidates == {"epoch": "smaller"}


def test_changing_the_method_drops_the_keys_of_the_old_one(plan):
    validation = plan(BASE + "validation: {folds: 3, rule: one_se}", {"method": "loo"}).resolved()[
        "validation"
    ]
    assert validation == {"method": "loo", "shuffle": True, "rule": "one_se", "nested": 0}


def test_an_override_goes_where_its_key_is_written(plan):
    text = BASE + "compare: {plain: {}, decay: {sweep: {lambda: [1, 2]}}}"
    assert plan(text, **{"lambda": "3,4,5"}).points.where(variant="decay")["lambda"].tolist() == [
        3,
        4,
        5,
    ]
    assert plan(text, **{"lambda": "3,4,5"}).points.where(variant="plain").size == 1


def test_a_key_needs_an_effect_in_only_one_variant(plan):
    text = BASE + "regularizer: {penalize_bias: true}\ncompare: {plain: {}, decay: {lambda: 1}}"
    assert [job.setup.regularizer.penalize_bias for job in plan(text).all_jobs] == [False, True]


def test_a_short_name_that_is_taken_stays_dotted(plan):
    text = BASE + "regularizer: {lambda: 1}\nsweep: {regularizer.type: [l1, l2], n: [5, 6]}"
    assert list(plan(text).points) == ["n", "regularizer.type"]


def test_default_fold_counts_shrink_to_fit(plan):
    assert plan(BASE + "validation: {}", {"n": 4}).resolved()["validation"]["folds"] == 4


def test_overrides_leave_out_the_checks_of_points_that_are_gone(plan):
    text = SWEPT + "expect: [{metric: eout, at: {lambda: 1}, above: 0}]\nfigures: [{x: lambda}]"
    assert len(plan(text, {"n": 20}).config.expect) == 1
    config = plan(text, {"lambda": 5}).config
    assert (config.expect, config.figures) == ([], None)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("  degre: 2", r"c.yaml:5: model.degre: .*Did you mean 'degree'"),
        ("trails: 5", r"c.yaml:5: trails: .*Did you mean 'trials'"),
        ("lambda: 1", "belongs under regularizer"),
        ("  hidden: 5", r":5: model.hidden: .*no effect on model of type polynomial"),
        ("  basis: power", r":5: model.basis: .*legendre, monomial"),
        ("trials: 0", r":5: trials: .*greater than or equal to 1"),
        ("trials: 1e9", "less than or equal to 100000000"),
        ("sweep: {order: [1, 1001]}", "less than or equal to 1000"),
        ("training: {epochs: 1e8}", "less than or equal to 10000000"),
        ("training: {epochs: 1e7, check_every: 1}", "100,000 points"),
        ("ensemble: {type: bagging, members: 1e5}", "less than or equal to 10000"),
        ("trials: true", "not true or false"),
        ("regularizer: {lambda: .nan}", r"regularizer.lambda: Found nan"),
        ("regularizer: {type: l1}", "needs a strength"),
        ("regularizer: {type: ridge, lambda: 1}", "l2"),
        ("regularizer: {lambda: 1, beta: 2}", r":5: regularizer.beta: .*weight_elimination"),
        ("regularizer: {dropout: 0.5}", "no effect without a network"),
        ("regularizer: {lambda: 1, budget: 1}", "not both"),
        ("regularizer: {lambda: 1, toward: [1]}", "has 4 weights"),
        ("regularizer: {lambda: 1, importance: q-2}", "negative"),
        ("regularizer: {lambda: 1, importance: 2^z}", r":5: regularizer.importance: .*'z'"),
        ("regularizer: {lambda: auto}", "Found 'auto'. Give one number, or sweep"),
        ("regularizer: {lambda: [0, 1]}", "Give one number, or sweep"),
        ("training: {epochs: 2.5}", r"Found 2.5. It must be a whole number\.$"),
        ("figures: [{title: Why?}]", r"contains # \? : or a comma in quotes"),
        ("regularizer: l2", r"\{type: l2\}"),
        ("sweep:\n  lambda: [1, -1]", r":6: regularizer.lambda: Found -1"),
        ("sweep: {lambda: []}", "no values"),
        ("sweep: {lambda: [a]}", "numbers"),
        ("sweep: {type: [a]}", "could be"),
        ("sweep: {seed: [1, 2]}", "whole run"),
        ("sweep: {degree: auto}", "Only lambda"),
        ("sweep: {n: 1..400, lambda: '1:2:400'}", "100,000 points"),
        ("sweep: {degree: [1, 6000]}", "5,000 features"),
        ("sweep: {n: [1e12]}", "limit of 4 GB"),
        ("validation: {folds: 13}", r":5: validation.folds: "),
        ("validation: {method: loo, folds: 3}", "the method kfold"),
        ("validation: {size: 12}", "validation.size"),
        ("validation: {nested: 1}", "two or more"),
        ("training: {patience: 5}", "early stopping"),
        ("training: {augment: flip}", "images"),
        ("error: misclassification", "class labels"),
        ("ensemble: {type: restarts}", "same fit"),
        ("ensemble: {type: bayes}", "lambda"),
        ("compare:\n  a: {}\n  b: {degree: -1}", r":7, variant 'b': model.degree"),
        ("compare: {best: {}}", "Rename"),
        ("baseline: {degree: 9}", "not a swept key"),
        ("expect:\n  - {metric: eot, above: 0}", r":6: expect.0: .*Did you mean 'eout'"),
        ("expect: [{metric: eout}]", "`value` and `within`"),
        ("expect: [{metric: eout, abov: 1}]", "Did you mean 'above'"),
        ("sweep: {n: [5, 6]}\nexpect: [{metric: eout, at: {n: 7}, above: 0}]", "No row has n = 7"),
        ("figures: [{file: ../x.png}]", "plain name"),
        ("figures: [{limits: [2, 1]}]", "lower one first"),
        ("figures: [{limits: 2}]", "two numbers"),
    ],
)
def test_a_mistake_gives_its_place_and_its_fix(plan, more, message):
    with pytest.raises(InputError, match=message) as caught:
        plan(BASE + more)
    assert "c.yaml" in str(caught.value)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"n": "many"}, "^override: data.n: Found 'many'"),
        ({"data.type": "legendr"}, "Did you mean 'legendre'"),
        ({"data.type": "function", "n": 5}, "data.formula: This key is missing"),
        ({"data.type": "function", "n": 5, "formula": "1/x"}, "undefined at x = 0"),
        ({"data.type": "table", "file": "nowhere.csv"}, "nowhere.csv"),
        ({"data.type": "linear", "inputs": 10, "n": 9, "degree": 10}, "5,000 features"),
        ({"n": 20_000, "training": {}, "method": "loo"}, "memory: .*Use fewer folds"),
        ({"model.type": "sklearn", "estimator": "os.system"}, "no regressor named"),
        ({"model.type": "sklearn", "estimator": "Ridge", "params.alfa": 1}, "Did you mean 'alpha'"),
    ],
)
def test_mistakes_in_overrides(plan, values, message):
    with pytest.raises(InputError, match=message):
        plan(BASE, values)


def test_an_unknown_type_is_blamed_before_its_keys():
    config = {"data": {"type": "legendre", "order": 2, "n": 9}, "model": {"type": "linear"}}
    with pytest.raises(InputError, match=r"regularizer.type.*'cauchy'.*--plugin"):
        prepare(config | {"regularizer": {"spread": 1, "type": "cauchy"}})


def test_at_takes_a_number_as_it_is_printed():
    config = {"data": {"type": "legendre", "order": 2, "n": 9}, "model": {"type": "linear"}}
    check = {"metric": "ein", "at": {"lambda": 0.3162}, "above": 0}
    prepare(config | {"sweep": {"lambda": "1e-4:100:25"}, "expect": [check]})
    for lambdas in ([0.3163], [0.31621, 0.31622]):
        with pytest.raises(InputError, match="No row has"):
            prepare(config | {"sweep": {"lambda": lambdas}, "expect": [check]})
