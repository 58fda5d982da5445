import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from overfit.core.batch import Batch, Fold
from overfit.core.errors import InputError
from overfit.core.layout import Column, Layout, decode_classes, encode_classes
from overfit.core.streams import Streams
from overfit.data.splits import Validation, most_folds, split

quick = settings(derandomize=True, max_examples=60, deadline=None)
METHODS = st.sampled_from(["holdout", "kfold", "loo"])
SMALL_NUMBERS = st.lists(st.integers(0, 7), min_size=2, max_size=40).filter(
    lambda values: len(set(values)) > 1
)


def numbered(rows, trials=1, labels=None, groups=None, times=None):
    """A batch whose only input is the row's number."""

    def tiled(values):
        return None if values is None else np.broadcast_to(values, (trials, rows))

    x = tiled(np.arange(rows))[..., None]
    y = x if labels is None else encode_classes(tiled(labels), np.max(labels) + 1)
    return Batch(x, y, groups=tiled(groups), times=tiled(times))


def run(batch, classes=0, first=0, **keys):
    layout = Layout((Column("x"),), classes=tuple("abcdefgh"[:classes]))
    streams = Streams(0, range(first, first + batch.trials))
    return split(batch, Validation(**keys), layout, streams, "split")


def held(batch, folds):
    return [batch.x[0, fold.held, 0].tolist() for fold in folds]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"method": "kfold", "folds": 3}, [[0, 1, 2], [3, 4], [5, 6]]),
        ({"method": "kfold"}, [[row] for row in range(7)]),
        ({"method": "holdout"}, [[6]]),
        ({"method": "holdout", "size": 0.5}, [[3, 4, 5, 6]]),
        ({"method": "holdout", "size": 0.01}, [[6]]),
        ({"method": "holdout", "size": 2}, [[5, 6]]),
        ({"method": "holdout", "size": -2}, [[0, 1]]),
    ],
)
def test_unshuffled_folds_are_blocks_of_the_same_batch(keys, expected):
    batch = numbered(7)
    result, folds = run(batch, shuffle=False, **keys)
    assert result is batch
    assert held(batch, folds) == expected
    assert all(fold.end == 7 for fold in folds)


def test_leaving_one_out_needs_no_shuffle():
    batch = numbered(3, trials=2)
    result, folds = run(batch, method="loo")
    assert result is batch
    assert folds == [Fold(0, 1, 3), Fold(1, 2, 3), Fold(2, 3, 3)]


def test_a_trial_is_shuffled_the_same_way_in_any_company():
    together, _ = run(numbered(30, trials=5), method="kfold")
    alone, _ = run(numbered(30), first=3, method="kfold")
    assert (together.x[3] == alone.x[0]).all()
    assert (together.x[3] != together.x[2]).any()
    assert (together.x == together.y).all()


def test_every_row_is_held_out_equally_often():
    batch, [fold] = run(numbered(10, trials=100), method="holdout", size=0.5)
    assert np.abs(np.bincount(batch.x[:, fold.held].ravel()) - 50).max() < 16


@quick
@given(st.integers(2, 4), st.integers(8, 60), st.sampled_from(["holdout", "kfold"]))
def test_each_trial_keeps_its_own_class_proportions(classes, rows, method):
    labels = np.random.default_rng(rows).integers(classes, size=(6, rows))
    labels[0, 0] = classes - 1
    batch, folds = run(numbered(rows, 6, labels), classes, method=method, folds=4, size=0.25)
    assert (np.sort(batch.x[..., 0]) == np.arange(rows)).all()
    members = decode_classes(batch.y)[..., None] == np.arange(classes)
    for fold in folds:
        assert np.abs(members[:, fold.held].sum(1) - members.sum(1) / 4).max() <= 1


@quick
@given(SMALL_NUMBERS, METHODS, st.booleans(), st.sampled_from([0.3, -0.3, 1]))
def test_groups_stay_whole_and_together(groups, method, shuffle, size):
    batch = numbered(len(groups), labels=np.arange(len(groups)) % 2, groups=groups)
    result, folds = run(batch, 2, method=method, shuffle=shuffle, size=size)
    after = result.groups[0]
    assert sorted(result.x.ravel()) == list(range(len(groups)))
    assert np.count_nonzero(np.diff(after)) + 1 == len(set(groups)) == most_folds(batch)
    assert len(folds) == (1 if method == "holdout" else len(set(groups)))
    for fold in folds:
        assert fold.train_size and fold.stop > fold.start
        assert not set(after[fold.held]) & set(after[fold.train])


@pytest.mark.parametrize("method", ["holdout", "kfold"])
def test_groups_keep_the_classes_in_proportion(method):
    groups = np.arange(60) // 3
    batch = numbered(60, trials=8, labels=1 * (groups < 5), groups=groups)
    result, folds = run(batch, 2, method=method, folds=5)
    for fold in folds:
        assert fold.stop - fold.start == 12
        assert ((result.y[:, fold.held] > 0).sum(1) == 3).all()
    assert len({tuple(order.ravel()) for order in result.x}) == 8


def test_a_group_with_most_rows_is_not_held_out():
    for trial in range(20):
        batch = numbered(30, groups=[0] * 26 + [1, 2, 3, 4])
        assert held(*run(batch, first=trial, method="holdout"))[0] == [26, 27, 28, 29]


def test_time_gives_expanding_windows():
    batch, folds = run(numbered(7, times=np.arange(7)[::-1]), method="kfold", folds=2)
    assert folds == [Fold(3, 5, 5), Fold(5, 7, 7)]
    assert held(batch, folds) == [[3, 2], [1, 0]]


@quick
@given(SMALL_NUMBERS, METHODS)
def test_held_out_rows_come_strictly_later(times, method):
    batch, folds = run(numbered(len(times), 2, times=times), method=method)
    assert len(folds) == (1 if method == "holdout" else len(set(times)) - 1)
    assert folds[-1].stop == len(times)
    for fold in folds:
        assert batch.times[:, fold.train].max() < batch.times[:, fold.held].min()


def test_groups_and_time_are_cut_only_where_both_allow():
    batch = numbered(8, groups=[0, 1, 0, 1, 2, 2, 3, 4], times=[0, 1, 2, 3, 4, 5, 6, 6])
    result, folds = run(batch, method="kfold")
    assert most_folds(batch) == 2
    assert held(result, folds) == [[4, 5], [6, 7]]
    assert result.groups[0, :4].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("batch", "keys", "key", "words"),
    [
        (numbered(4), {"folds": 5}, "validation.folds", "5 folds do not fit 4 rows"),
        (numbered(4, groups=[0, 0, 1, 1]), {"folds": 3}, "validation.folds", "2 groups"),
        (numbered(3, times=[0, 1, 2]), {"folds": 3}, "validation.folds", "at most 2"),
        (numbered(1), {}, "validation", "only one row"),
        (numbered(2, groups=[4, 4]), {}, "data.group", "only one group"),
        (numbered(2, times=[4, 4]), {}, "data.time", "only one time"),
        (numbered(4, groups=[0, 1, 0, 1], times=[0, 0, 1, 1]), {}, "data.group", "Remove"),
        (numbered(4), {"method": "holdout", "size": 4}, "validation.size", "4 of 4"),
        (numbered(4), {"method": "holdout", "size": 1.5}, "validation.size", "whole number"),
        (numbered(4), {"method": "holdout", "size": 0}, "validation.size", "0 of 4"),
        (numbered(2, times=[0, 1]), {"method": "holdout", "size": -1}, "validation.size", "latest"),
    ],
)
def test_an_impossible_split_names_its_key(batch, keys, key, words):
    with pytest.raises(InputError, match=words) as caught:
        run(batch, **{"method": "kfold"} | keys)
    assert caught.value.key == key
