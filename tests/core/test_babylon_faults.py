"""A rewritten file plays as it did in every frame, and only then does Babylon.js agree with it."""

import shutil

import babylon
import numpy as np
import pytest
from flowgraph_core.formats.gltf.exporting.babylon_faults import avoid_babylon_faults
from support.babylon_faults import (
    BOX,
    BUTTON,
    CASES,
    CLICKS,
    FRAMES,
    OTHER,
    PROBES,
    TOP,
    VISIBLE,
    WEIGHT,
    interpolated_weight,
    interpolation_that_starts_with_an_animation,
    on_click,
    saved,
    scene,
    set_through_a_reference,
    start,
    trace,
    versions,
)
from support.graphs import graph_of, on_start
from support.versions import compared

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


@pytest.mark.parametrize("case", CASES)
def test_every_frame_is_as_it_was(case):
    first, *rewritten = map(trace, versions(case))
    for each in rewritten:
        np.testing.assert_allclose(each, first, atol=1e-9)


@pytest.mark.parametrize("gap", [2, 3, 7])
def test_a_restarted_animation_may_be_paused_at_its_earlier_playhead(gap):
    clicks = {2: BOX, 2 + gap: BOX, 2 + 2 * gap: BUTTON}
    first, *rewritten = (trace(each, clicks) for each in versions(set_through_a_reference))
    for each in rewritten:
        np.testing.assert_allclose(each, first, atol=1e-9)


@pytest.mark.parametrize("case", CASES[CASES.index(interpolated_weight) :])
def test_diff_sees_no_difference_where_no_animation_is_paused(case, tmp_path):
    old, new, _ = saved(versions(case), tmp_path)
    assert compared(old, new, effort=0.05).counterexample is None


@pytest.mark.parametrize(
    "case",
    [set_through_a_reference, interpolation_that_starts_with_an_animation, interpolated_weight],
)
def test_a_second_export_does_not_rewrite_the_same_writes_again(case):
    _, once, twice = versions(case)
    assert graph_of(twice) == graph_of(once)


def test_a_write_with_a_constant_index_pauses_only_what_animates_its_node():
    b = scene()
    move = b.pointer("set", "/nodes/[n]/translation", "float3", n=OTHER, value=(1.0, 1.0, 1.0))
    on_start(b, start(b), move)
    avoid_babylon_faults(root := b.json())
    assert graph_of(root) == graph_of(b.json())


def test_babylon_agrees_only_with_the_rewritten_files(tmp_path):
    roots = [root for case in CASES for root in versions(case)]
    paths, inputs = saved(roots, tmp_path), [(at, "select", node) for at, node in CLICKS.items()]
    results = babylon.play(paths, FRAMES, inputs=inputs, probes={FRAMES: PROBES})
    assert [each.get("error") for each in results] == [None] * len(roots)
    agrees = [
        np.allclose(np.hstack(each["values"][str(FRAMES)]).astype(float), trace(root)[-1], 0, 1e-4)
        for root, each in zip(roots, results, strict=True)
    ]
    found = {case.__name__: agrees[3 * place : 3 * place + 3] for place, case in enumerate(CASES)}
    assert found == {case.__name__: [False, True, True] for case in CASES}
    assert babylon.validator_errors(paths) == [[]] * len(paths)


@pytest.mark.parametrize("case", CASES)
def test_an_imported_graph_is_not_rewritten(case):
    case(b := scene())
    avoid_babylon_faults(root := b.json(), is_edited=False)
    assert graph_of(root) == graph_of(b.json())


def test_a_graph_that_meets_no_fault_is_not_rewritten():
    b = scene()
    on_click(b, BOX, start(b), b.assign(WEIGHT, 1.0), b.assign(VISIBLE.format(BOX), False))
    on_click(b, TOP, b.assign(f"/nodes/{BOX}/rotation", (0.0, 1.0, 0.0, 0.0)))
    avoid_babylon_faults(root := b.json())
    assert root == b.json()
