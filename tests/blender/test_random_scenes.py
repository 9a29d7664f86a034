"""A short run of the random scenes. scripts/random_scenes.py makes long ones, with Babylon.js."""

import pytest
from support.random_scenes.trial import run_trial


@pytest.mark.parametrize("seed", range(35))
def test_the_timeline_play_and_the_file_agree_on_a_random_scene(seed, tmp_path):
    trial = run_trial(seed, tmp_path)
    assert not trial.fault, "\n".join([*trial.notes, trial.traceback])
