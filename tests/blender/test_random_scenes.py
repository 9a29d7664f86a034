"""A short run of the random scenes. scripts/random_scenes.py makes long ones, with Babylon.js."""

import pytest
from support.random_scenes.trial import run_trial

ONCE_FAULTY = (459, 653, 810, 815, 1294)
"""Deleted instancers, shape keys and children of bones; shape keys under a pivot, or sampled."""


@pytest.mark.parametrize("seed", [*range(30), *ONCE_FAULTY])
def test_the_timeline_play_and_the_file_agree_on_a_random_scene(seed, tmp_path):
    trial = run_trial(seed, tmp_path)
    assert not trial.fault, "\n".join([*trial.notes, trial.traceback])
