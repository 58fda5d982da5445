"""The average of variants of different forms."""

import numpy as np
import pytest
from support import run, table

import overfit
from overfit import InputError

MEMBERS = {
    "cubic": {"model": {"type": "polynomial", "degree": 3}},
    "bagged": {
        "model": {"type": "spline", "knots": 4},
        "lambda": 0.1,
        "ensemble": {"type": "bagging", "members": 3},
    },
    "net": {"model": {"type": "network", "hidden": 3}, "training": {"epochs": 20}},
}
AVERAGE = {"all": {"ensemble": {"type": "average", "of": list(MEMBERS)}}}
SINE = {"type": "function", "formula": "sin(3*x)", "n": 20, "noise_variance": 0.1}


def test_it_predicts_the_mean_of_its_members_and_runs_again_from_its_saved_config():
    results = run(data=SINE, compare=MEMBERS | AVERAGE, sweep={"n": [15, 30]}, trials=4)
    for n in (15, 30):
        fits = results.fits.where(n=n)
        fits = fits.take((fits["variant"] != "net") | (fits["epoch"] == 20))
        each = [fits.where(variant=name)["fit_2"] for name in MEMBERS]
        assert fits.where(variant="all")["fit_2"] == pytest.approx(np.mean(each, 0), abs=1e-5)
    assert results.summary["objectives"][-1]["objective"] == "the average of cubic, bagged, net"
    assert run(results.config).curves.rows() == results.curves.rows()


@pytest.mark.parametrize("classes", [False, True])
def test_on_a_table_it_is_validated_saved_and_predicts(tmp_path, classes):
    x = np.linspace(-1, 1, 30)
    y = np.sin(3 * x) + np.cos(40 * x)
    rows = [[a, ("no", "yes")[int(b > 0)]] for a, b in zip(x, y, strict=True)]
    data = {"type": "table", "rows": rows} if classes else table(x, y)
    compare = MEMBERS | {"all": AVERAGE["all"] | {"validation": {"folds": 3}}}
    overfit.run({"data": data, "compare": compare}, out=tmp_path, plots=False)
    results = overfit.load(tmp_path)
    np.savetxt(tmp_path / "new.csv", x, header="x1", comments="")
    predicted = results.predict(tmp_path / "new.csv")
    if classes:
        error = -np.log(np.where(y > 0, predicted["p(yes)"], predicted["p(no)"])).mean()
    else:
        error = ((predicted["prediction"] - y) ** 2).mean()
    assert error == pytest.approx(results.curves.where(variant="all")["ein"].item(), rel=1e-5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"all": {"ensemble": {"type": "average"}}}, "Name the variants"),
        ({"all": {"ensemble": {"type": "average", "of": ["cubik"]}}}, "Did you mean 'cubic'"),
        ({"all": {"ensemble": {"type": "average", "of": ["all"]}}}, "no variant 'all'"),
        ({"all": AVERAGE["all"] | {"lambda": 1}}, "no effect on an average"),
        ({"cubic": MEMBERS["cubic"] | {"sweep": {"lambda": "auto"}}}, "'cubic' sweeps lambda"),
        ({"cubic": MEMBERS["cubic"] | {"n": 9}}, "'cubic' has other data"),
    ],
)
def test_what_cannot_be_averaged(changes, message):
    with pytest.raises(InputError, match=message):
        run(data=SINE, compare=MEMBERS | AVERAGE | changes)
