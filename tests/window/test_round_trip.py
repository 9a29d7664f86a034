"""The showcase models through Blender and back, judged by other programs too."""

import json
from pathlib import Path

import babylon
import flowgraph_core as fg
import pytest
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.diff import Verdict
from flowgraph_core.formats.gltf import open_document
from flowgraph_core.scenario import read_scenario
from support import corpus
from support.corpus import CORPUS, MODELS, TRACES, needs_corpus
from support.versions import compared

pytestmark = needs_corpus
SHOWCASE = sorted(MODELS.glob("*.glb"))
PINNED = sorted(CORPUS.glob("ref-dialect/models/*.pinned.glb"))


@pytest.fixture(scope="module")
def exports(blender, tmp_path_factory):
    """Pairs of an original and its export."""
    folder = tmp_path_factory.mktemp("exports")
    (folder / "edited").mkdir()
    script = Path(corpus.__file__).with_name("round_trip.py")
    blender.run(
        "-b", "--python-exit-code", "1", "--python", script, "--", folder, *SHOWCASE, *PINNED
    )
    return [
        (old, each / old.name) for old in SHOWCASE + PINNED for each in (folder, folder / "edited")
    ]


def test_they_pass_check_and_keep_their_indices_and_names(exports):
    assert len(exports) == 20
    for old, new in exports:
        found = check_file(str(new), Options())["diagnostics"]
        assert [each for each in found if each["severity"] == "error"] == [], new
        before, after = (open_document(each).json for each in (old, new))
        for key in ("nodes", "materials", "animations"):
            names = [each.get("name") for each in before.get(key, ())]
            assert [each.get("name") for each in after.get(key, ())][: len(names)] == names
        assert [each["name"] for each in after["nodes"][len(before["nodes"]) :]] == [
            "A first in any order"
        ]
        assert len(after.get("animations", ())) == len(before.get("animations", ()))


def test_diff_sees_no_difference(exports):
    for old, new in exports:
        found = compared(old, new, effort=0.25)
        assert found.counterexample is None, new
        # Only a graph that is compiled again gets nodes that avoid the faults of Babylon.js.
        if not (new.parent.name == "edited" and "WhackAMole" in new.name):
            assert (found.verdict, found.logic) == (Verdict.PROVED_SAME, []), new


def test_they_match_their_traces(exports):
    traces = {CORPUS / model: trace for trace, model in TRACES}
    played = [(traces[old], new) for old, new in exports if old in traces]
    assert len(played) == 14
    for trace, path in played:
        asset = fg.load(path, strict=True)
        journal = read_scenario(corpus.scenario_of(trace)).journal(fg.Player(asset).inputs)
        player = fg.Player(asset, journal=journal)
        for checkpoint in trace["checkpoints"]:
            player.replay(checkpoint["frame"])
            assert corpus.mismatches(checkpoint, player) == {}, path


def test_animations_keep_their_samplers(exports):
    for old, new in exports:
        before, after = (
            [
                [
                    (times.tolist(), c.interpolation, c.values.tolist())
                    for times, cs in a.tracks
                    for c in cs
                ]
                for a in fg.load(path).scene.animations.values()
            ]
            for path in (old, new)
        )
        assert json.dumps(before) == json.dumps(after), new


def test_the_validator_finds_no_new_errors_and_strict_babylon_loads_them(exports):
    olds, news = zip(*exports, strict=True)
    for path, before, after in zip(news, *map(babylon.validator_errors, (olds, news)), strict=True):
        known = {each["code"] for each in before}
        assert [each for each in after if each["code"] not in known] == [], path
    assert [each["error"] for each in babylon.play(news, frames=2) if "error" in each] == []
