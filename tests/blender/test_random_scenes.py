"""A short run of the random scenes. scripts/random_scenes.py makes long ones, with Babylon.js."""

import pytest
from support.random_scenes.reuse import assert_reusable
from support.random_scenes.trial import run_trial


@pytest.mark.parametrize("seed", range(35))
def test_the_timeline_play_and_the_file_agree_on_a_random_scene(seed, tmp_path):
    trial = run_trial(seed, tmp_path)
    assert not trial.fault, "\n".join([*trial.notes, trial.traceback])


@pytest.mark.parametrize("seed", range(18))
def test_a_random_part_does_the_same_wherever_it_is_used(seed, tmp_path):
    assert_reusable(seed, tmp_path)
