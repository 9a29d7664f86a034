"""A short run of the random scenes. scripts/random_scenes.py makes long ones, with Babylon.js."""

from random import Random

import pytest
from support.fidelity import judge
from support.fidelity.building import behave
from support.fidelity.rounding import NudgedFile, is_rounding
from support.random_scenes.reuse import assert_reusable
from support.random_scenes.trial import run_trial
from support.rigid_bodies import body

ONCE_FAILED = {
    "uses the normal of a miss": 161786,
    "two graphs ease one colour": 222082,
    "moves to a mirrored pose that is sampled": 224699,
    "a constrained body in a stretched instance": 226210,
    "two bindings hide one instancer": 226826,
}


@pytest.mark.parametrize("seed", [*range(35), *ONCE_FAILED.values()])
def test_the_timeline_play_and_the_file_agree_on_a_random_scene(seed, tmp_path):
    trial = run_trial(seed, tmp_path)
    assert not trial.fault, "\n".join([*trial.notes, trial.traceback])


@pytest.mark.parametrize("seed", range(18))
def test_a_random_part_does_the_same_wherever_it_is_used(seed, tmp_path):
    assert_reusable(seed, tmp_path)


def test_only_what_the_last_bit_explains_counts_as_rounding(tmp_path):
    behave("PUSH", body("Box"))
    file = judge.export(tmp_path / "box.glb")
    file.perform(judge.click(0.3)._replace(steps=20))
    nudged = NudgedFile(file.path, None, Random(0))
    nudged.perform(*file.gestures)
    assert is_rounding(file, nudged.picture())
    assert not is_rounding(file, [e._replace(points=e.points + 0.004) for e in file.picture()])
