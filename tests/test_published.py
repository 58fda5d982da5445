"""Other people's numbers, from their own data files."""

import gzip

import numpy as np
import pytest
from support import run

import overfit

HOMEWORK_FEATURES = ["x1", "x2", "x1^2", "x2^2", "x1*x2", "abs(x1-x2)", "abs(x1+x2)"]


def file(path, **keys):
    return {"type": "table", "file": str(path), **keys}


def test_homework_6(reference_data):
    results = run(
        data=file(reference_data / "in.dta", test_file=str(reference_data / "out.dta")),
        error="misclassification",
        model={"type": "linear", "features": HOMEWORK_FEATURES, "loss": "squared", "scale": False},
        regularizer={"penalize_bias": True},
        sweep={"lambda": "0,1e-3:1e3:7"},
    )
    assert results.curves["ein"] * 35 == pytest.approx([1, 1, 1, 1, 0, 2, 7, 13])
    assert results.curves["eout"] * 250 == pytest.approx([21, 20, 21, 14, 23, 31, 57, 109])


def test_bishops_table(reference_data):
    model = {"type": "polynomial", "basis": "monomial", "scale": False}
    data = file(reference_data / "curvefitting.txt")
    weights = run(data=data, model=model, sweep={"degree": [0, 1, 3]}).weights["weight"]
    assert weights.round(2).tolist() == [0.19, 0.82, -1.27, 0.31, 7.99, -25.43, 17.37]


def test_auto_leave_one_out(reference_data):
    results = run(
        data=file(reference_data / "Auto.data", target="mpg", use="horsepower", incomplete="drop"),
        model={"type": "polynomial"},
        validation={"method": "loo", "nested": 0},
        sweep={"degree": "1..10"},
    )
    published = [24.23151, 19.24821, 19.33498, 19.42443, 19.03321]
    published += [18.97864, 18.83305, 18.96115, 19.06863, 19.49093]
    assert results.curves["eval"] == pytest.approx(published, abs=1e-5)


def test_the_order_in_which_the_lasso_admits_the_diabetes_columns(reference_data):
    results = run(
        data=file(reference_data / "diabetes.data"),
        model={"type": "linear"},
        regularizer={"type": "l1"},
        sweep={"lambda": "1e5:1:3000"},
    )
    active = results.weights["weight"].reshape(-1, 11)[:, 1:] != 0
    changes = np.argwhere(np.diff(active, axis=0))[:, 1] + 1
    assert changes.tolist() == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1, 7, 7]


@pytest.mark.parametrize(
    ("name", "degree", "digits"),
    [
        ("Filip", 10, 7),
        ("Longley", None, 10),
        ("Pontius", 2, 11),
        ("Wampler1", 5, 8),
        ("Wampler4", 5, 7),
    ],
)
def test_nist_certified_weights(reference_data, tmp_path, name, degree, digits):
    lines = (reference_data / f"{name}.dat").read_text().splitlines()
    certified = [float(line.split()[1]) for line in lines[30:60] if line.strip()[:1] == "B"]
    (tmp_path / "rows.txt").write_text("\n".join(lines[60:]))
    columns = ["y", *(f"x{i}" for i in range(len(lines[60].split()) - 1))]
    powers = {"type": "polynomial", "degree": degree, "basis": "monomial", "scale": False}
    data = file(tmp_path / "rows.txt", columns=columns, target="y")
    results = overfit.run({"data": data, "model": powers if degree else {"type": "linear"}})
    assert results.weights["weight"] == pytest.approx(certified, rel=10.0**-digits)


def test_least_squares_on_the_dependent_columns_of_ames(reference_data, tmp_path):
    packed = (reference_data / "tables" / "ames-rank.csv.gz").read_bytes()
    (tmp_path / "ames.csv").write_bytes(gzip.decompress(packed))
    data = file(tmp_path / "ames.csv", target="price")
    results = run(data=data, model={"type": "linear"}, validation={"folds": 10, "nested": 0})
    assert 5e8 < results.curves["eval"].item() < 9e8
