import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from overfit.core.layout import decode_classes
from overfit.core.streams import Streams
from overfit.data import classification as glyphs
from overfit.data.source import Data, Needs

STREAMS = Streams(0, range(3))
KINDS = ["moons", "apples", "glyphs"]


def source(kind, n=40, **keys):
    return Data.registry[kind](n=n, **keys).source(Needs())


def mistakes(draw):
    """The mean Eout of logistic regression."""
    test_set, labels = draw.test(None), decode_classes(draw.batch.y)
    fits = [LogisticRegression().fit(x, y) for x, y in zip(draw.batch.x, labels, strict=True)]
    scores = map(LogisticRegression.score, fits, test_set.x, decode_classes(test_set.y))
    return 1 - np.mean(list(scores))


@pytest.mark.parametrize("kind", KINDS)
def test_fewer_rows_and_trials_are_part_of_more(kind):
    more = source(kind, 700).draw(STREAMS)
    fewer = pickle.loads(pickle.dumps(source(kind, 11))).draw(Streams(0, range(1, 2)))
    np.testing.assert_array_equal(fewer.batch.x, more.batch.x[1:2, :11])
    np.testing.assert_array_equal(fewer.batch.y, more.batch.y[1:2, :11])
    np.testing.assert_array_equal(fewer.test(None).x, more.test(None).x[1:2])


@pytest.mark.parametrize("kind", KINDS)
def test_classes_are_balanced_and_all_rows_are_fresh(kind):
    task = source(kind)
    draw = task.draw(STREAMS)
    samples = draw.batch, draw.test(None)
    for sample in samples:
        assert (sample.x.shape[2], sample.y.shape[2]) == (
            len(task.layout.names),
            task.layout.outputs,
        )
        counts = np.bincount(decode_classes(sample.y[0]), minlength=len(task.layout.classes))
        assert counts.min() == counts.max()
    firsts = np.concatenate([sample.x[..., 0].ravel() for sample in samples])
    assert len(np.unique(firsts)) == len(firsts)
    assert draw.test(3) is draw.test(None)


def test_moons_are_half_circles_inside_the_box():
    batch = source("moons", noise_variance=0).draw(STREAMS).batch
    arm = (batch.x[..., 0] + 1j * batch.x[..., 1]) * -batch.y[..., 0] + (0.5 + 0.25j)
    np.testing.assert_allclose(np.abs(arm), 1)
    assert (arm.imag >= 0).all()
    task = source("moons", 1000)
    x = task.draw(STREAMS).batch.x
    assert ((task.box[:, 0] < x) & (x < task.box[:, 1])).mean() > 0.99


def test_stickers_and_colours_mislead_in_training_only():
    draw = source("apples", 2000, sticker=0.6, green=0.1).draw(STREAMS)
    for sample, agree, green in [(draw.batch, 0.8, 0.1), (draw.test(None), 0.5, 0.5)]:
        apple = sample.y[..., 0] > 0
        assert (sample.x[..., 3] == apple).mean() == pytest.approx(agree, abs=0.03)
        assert (sample.x[apple, 2] < 0).mean() == pytest.approx(green, abs=0.03)


def test_a_few_varied_apples_beat_many_red_ones():
    varied, narrow = source("apples", 20), source("apples", 1000, green=0)
    assert mistakes(varied.draw(STREAMS)) < mistakes(narrow.draw(STREAMS)) - 0.05


def test_upright_symbols_are_symmetric_and_unlike_one_another():
    images = glyphs.render(np.arange(10), np.zeros((1, 10, glyphs.POSE)), 16).reshape(10, 16, 16)
    np.testing.assert_allclose(images, images[..., ::-1], atol=1e-9)
    assert np.corrcoef(images.reshape(10, -1))[np.triu_indices(10, 1)].max() < 0.8


def test_glyphs_can_be_learnt_from_many_rows_but_not_from_few():
    few, many = (source("glyphs", n, classes=4).draw(STREAMS) for n in (12, 400))
    assert mistakes(many) < 0.1 < mistakes(few)
