from dataclasses import replace

import numpy as np
import pytest

from overfit.models.training.noise import DISTORTION, ROTATION, SHIFT, augment

SHAPE = (9, 13)


def sources(*changes):
    """Where each pixel is read from, relative to the centre, found by changing two ramps."""
    ramps = np.indices(SHAPE).reshape(2, 1, -1) - np.array([4, 6])[:, None, None]
    down, across = (
        augment(np.tile(ramp, (500, 1)), SHAPE, changes, np.random.default_rng(0)) for ramp in ramps
    )
    return (across + 1j * down).reshape(-1, *SHAPE), (ramps[1] + 1j * ramps[0]).reshape(SHAPE)


def test_flip_mirrors_half_of_the_images():
    read, own = sources("flip")
    mirrored, same = (np.abs(read - image).max((1, 2)) < 1e-4 for image in (own[:, ::-1], own))
    assert (mirrored | same).all()
    assert mirrored.mean() == pytest.approx(0.5, abs=0.07)


def test_shift_moves_the_whole_image_and_repeats_its_edge():
    read, own = sources("shift")
    move = read[:, 4:5, 6:7]
    np.testing.assert_allclose(read.real, (own + move).real.clip(-6, 6), atol=1e-4)
    np.testing.assert_allclose(read.imag, (own + move).imag.clip(-4, 4), atol=1e-4)
    assert np.abs(move.real).max() == pytest.approx(SHIFT * 6.5, rel=0.02)


def test_rotate_turns_about_the_centre():
    read, own = sources("rotate")
    turn = read[:, 4, 8] / own[4, 8]
    np.testing.assert_allclose(read[:, 2:7, 4:9], turn[:, None, None] * own[2:7, 4:9], atol=1e-4)
    assert np.abs(np.angle(turn)).max() == pytest.approx(ROTATION, rel=0.02)


def test_distort_bends_straight_lines_a_little():
    read, _ = sources("distort")
    bend = (read[:, 4, 3] - 2 * read[:, 4, 6] + read[:, 4, 9]).imag
    assert bend.std() == pytest.approx(2 * 9 * DISTORTION / 6.5, rel=0.1)


def test_training_on_flips_learns_symmetric_weights(bench):
    task = bench(inputs=4, trials=1)
    task.layout = replace(task.layout, image=(2, 2))
    options = {"optimizer": "gd", "momentum": 0, "learning_rate": 0.003, "epochs": 1500}
    w = task.fit(augment=["flip"], **options).weights.ravel()[1:].reshape(2, 2)
    np.testing.assert_allclose(w, w[:, ::-1], atol=0.08)
