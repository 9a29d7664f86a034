"""A rewritten file plays as it did in every frame, and only then does Babylon.js agree with it."""

import shutil

import babylon
import numpy as np
import pytest
from flowgraph_core.formats.gltf.exporting.babylon_faults import avoid_babylon_faults
from support.babylon_faults import (
    BOX,
    CASES,
    CLICKS,
    FRAMES,
    PROBES,
    TOP,
    VISIBLE,
    WEIGHT,
    on_click,
    saved,
    scene,
    start,
    trace,
    versions,
)
from support.graphs import graph_of

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


@pytest.mark.parametrize("case", CASES)
def test_every_frame_is_as_it_was(case):
    first, *rewritten = map(trace, versions(case))
    for each in rewritten:
        np.testing.assert_allclose(each, first, atol=1e-9)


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
