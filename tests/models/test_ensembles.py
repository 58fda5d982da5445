from dataclasses import dataclass, replace

import numpy as np
import pytest

from overfit.core.batch import Batch, Fold
from overfit.core.layout import Layout, encode_classes
from overfit.core.streams import Streams
from overfit.models.bases import PolynomialModel
from overfit.models.ensembles import Averaged
from overfit.models.features import Features, columns_of
from overfit.models.learner import WORKSPACE, Learner
from overfit.models.linear import Linear
from overfit.models.penalties import L2, NoPenalty
from overfit.models.training.learner import Trained, Training

LAYOUT = Layout.numbered(1)
STREAMS = Streams(0, range(3))
X = STREAMS.normal("x", 20, 1)
BATCH = Batch(X, np.sin(X) + STREAMS.normal("noise", 20, 1))


def ridge(degree=2, scale=False):
    features = Features(PolynomialModel(degree=degree, basis="monomial").basis_on(LAYOUT), scale)
    penalty = L2().omega(features.names, features.orders)
    return Linear(features, LAYOUT, "squared", penalty, np.array([0.0, 1.0]))


def network(classes=0):
    layout, loss = replace(LAYOUT, classes=tuple("abc"[:classes])), "cross_entropy"
    training = Training(learning_rate=0.01, momentum=0.9, init_scale=2, epochs=4, check_every=2)
    settings = (4,), "tanh", loss if classes else "squared", NoPenalty(), training
    return Trained(Features(columns_of(layout)), layout, *settings, box=np.array([[-1.0, 1.0]]))


def one_by_one(learner, batch, count):
    return [list(learner.fit(batch, STREAMS.fork(member)))[-1] for member in range(count)]


@dataclass(frozen=True)
class Bulky(Learner):
    """Takes so much room that only two members share a stack."""

    inner: Learner

    def fit(self, batch, streams):
        return self.inner.fit(batch, streams)

    @property
    def axis(self):
        return self.inner.axis

    def footprint(self, rows):
        return WORKSPACE // (2 * len(STREAMS))


@pytest.mark.parametrize("rows", [5, 300])
@pytest.mark.parametrize("wrap", [Bulky, lambda learner: learner])
def test_restarts_average_members_with_streams_of_their_own(wrap, rows):
    *earlier, path = Averaged(wrap(network()), 5, resample=False, logits=False).fit(BATCH, STREAMS)
    members, x = one_by_one(network(), BATCH, 5), STREAMS.normal("fresh", rows, 1)
    outputs = np.array([member.predict(x) for member in members])
    np.testing.assert_allclose(path.predict(x), outputs.mean(0), atol=1e-5)
    np.testing.assert_allclose(path.spread(x), outputs.std(0), atol=1e-5)
    np.testing.assert_allclose(
        path.take(slice(1, 3)).predict(x[1:]), outputs.mean(0)[1:], atol=1e-5
    )
    omega = np.mean([member.diagnostics["omega"] for member in members], 0)
    np.testing.assert_allclose(path.take(slice(2, 3)).diagnostics["omega"], omega[2:], rtol=1e-5)
    assert path.degree == max(member.degree for member in members)
    assert (len(earlier), path.weights, "loss" in path.diagnostics) == (2, None, False)


@pytest.mark.parametrize("classes", [2, 3])
def test_logits_are_averaged_as_probabilities(classes):
    def probabilities(g):
        return 1 / (1 + np.exp(-g)) if classes == 2 else np.exp(g) / np.exp(g).sum(2, keepdims=True)

    batch = Batch(X, encode_classes(np.arange(60).reshape(3, 20) % classes, classes))
    *_, path = Averaged(Bulky(network(classes)), 3, resample=False, logits=True).fit(batch, STREAMS)
    members = [probabilities(one.predict(X)) for one in one_by_one(network(classes), batch, 3)]
    np.testing.assert_allclose(probabilities(path.predict(X)), np.mean(members, 0), atol=1e-5)
    np.testing.assert_allclose(path.spread(X), np.std(members, 0), atol=1e-5)


def test_bagged_means_spread_by_the_standard_error():
    [path] = Averaged(ridge(degree=0), 400, resample=True, logits=False).fit(BATCH, STREAMS)
    error = BATCH.y.std((1, 2)) / np.sqrt(20)
    np.testing.assert_allclose(path.spread(X)[:, 0, 0, 0], error, rtol=0.12)
    assert (np.abs(path.predict(X)[:, 0, 0, 0] - BATCH.y.mean((1, 2))) < 0.2 * error).all()


def test_the_mean_weights_of_linear_members_are_the_ensemble():
    learner = Averaged(ridge(), 6, resample=True, logits=False)
    [path] = learner.fit(BATCH, STREAMS)
    np.testing.assert_allclose(X ** [0, 1, 2] @ path.weights[:, :, 0], path.predict(X)[:, :, 0])
    biases = [member["layers"][0]["bias"] for member in path.export(1)["members"]]
    assert np.mean(biases) == pytest.approx(path.weights[0, 0, 0, 1])
    assert learner.terms == ("1", "x", "x^2")


def test_members_with_different_boxes_have_no_mean_weights():
    learner = Averaged(ridge(scale=True), 3, resample=True, logits=False)
    assert (next(learner.fit(BATCH, STREAMS)).weights, learner.terms) == (None, ())


def test_a_held_out_row_reaches_no_member():
    learner = Averaged(ridge(), 4, resample=True, logits=False)
    folds = [Fold(0, 10, 20), Fold(10, 20, 20)]
    changed = Batch(X, BATCH.y + 100 * (np.arange(20) < 10)[:, None])
    before, after = (
        next(iter(next(learner.cross_fit(batch, folds, STREAMS))[1]))[1]
        for batch in (BATCH, changed)
    )
    np.testing.assert_allclose(before[:, :10], after[:, :10])


def test_a_diverged_member_spoils_only_its_own_trial():
    batch = Batch(X, BATCH.y * np.array([1, 1e60, 1])[:, None, None])
    *_, path = Averaged(network(), 3, resample=False, logits=False).fit(batch, STREAMS)
    assert path.diagnostics["diverged"].ravel().tolist() == [False, True, False]
    assert np.isnan(path.predict(X)).any((1, 2, 3)).tolist() == [False, True, False]
