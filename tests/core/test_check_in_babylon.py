"""`check` warns of a difference in Babylon.js where the real engine has one, and only there."""

import shutil
from functools import partial

import babylon
import numpy as np
import pytest
from flowgraph_core import Typed
from flowgraph_core.check.babylon_differences import BY_ELEMENT
from flowgraph_core.check.checker import Options, check_file
from support.babylon_faults import (
    BOX,
    BUTTON,
    CLICKS,
    FRAMES,
    LINEAR,
    OTHER,
    PLACE,
    PROBES,
    digit,
    ease,
    handlers_after_that_of_a_parent,
    interpolated_weight,
    interpolation_that_starts_with_an_animation,
    on_click,
    saved,
    scene,
    set_during_an_animation,
    toggle_below_a_hidden_parent,
    trace,
    versions,
)

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def switch(b, is_faulty):
    cases = {"0": 0.0 if is_faulty else 4.0, "default": 7.0}
    chosen = b.node("math/switch", {"cases": [0]}, selection=b.get(b.variable("i", 0)), **cases)
    on_click(b, BOX, digit(b, chosen))


def matrices(op, size, b, is_faulty):
    size = size if is_faulty else 4
    first, second = (Typed(f"float{size}x{size}", (each,) * size**2) for each in (6.0, 2.0))
    on_click(b, BOX, digit(b, b.math(f"extract{size}x{size}", b.node(op, a=first, b=second))["1"]))


def targets(b, is_faulty):
    loop = b.node("flow/for", startIndex=BOX, endIndex=BUTTON + is_faulty)
    inputs = {"i": loop["index"], "value": (1.0, 2.0, 3.0), "duration": 0.2, **LINEAR}
    move = b.pointer("interpolate", "/nodes/[i]/translation", "float3", **inputs)
    on_click(b, BOX, loop.to(loopBody=move))


def events(b, is_faulty):
    event = {"event": b.event("count")}
    loop = b.node("flow/for", startIndex=0, endIndex=30 + is_faulty)
    on_click(b, BOX, loop.to(loopBody=b.node("event/send", event)))
    b.node("event/receive", event).to(b.set(0, b.math("add", b.get(0), 1.0)))


def restarts(b, is_faulty):
    move = ease(b, PLACE, "float3", (1.0, 2.0, 3.0), 0.2)
    b.node("event/onTick" if is_faulty else "event/onStart").to(move)


def warned(path):
    return "differs-in-babylon" in [
        each["code"] for each in check_file(str(path), Options(effort=0.1))["diagnostics"]
    ]


def test_it_warns_just_where_the_engine_differs(tmp_path):
    roots = {}
    cases = [partial(matrices, op, 2 + place % 2) for place, op in enumerate(BY_ELEMENT)]
    for case in (switch, targets, events, restarts, *cases):
        for is_faulty in (True, False):
            case(b := scene(), is_faulty)
            roots[repr(case), is_faulty] = b.json()
    for case in (
        set_during_an_animation,
        interpolation_that_starts_with_an_animation,
        interpolated_weight,
        toggle_below_a_hidden_parent,
        handlers_after_that_of_a_parent,
    ):
        roots[case.__name__, True], roots[case.__name__, False], _ = versions(case)
    paths = saved(list(roots.values()), tmp_path)
    inputs = [(at, "select", node) for at, node in CLICKS.items()]
    results = babylon.play(paths, FRAMES, inputs=inputs, probes={FRAMES: PROBES})
    assert [each.get("error") for each in results] == [None] * len(roots)
    found = {}
    for (key, root), path, result in zip(roots.items(), paths, results, strict=True):
        values = np.hstack(result["values"][str(FRAMES)]).astype(float)
        found[key] = (not np.allclose(values, trace(root)[-1], 0, 0.01), warned(path))
    assert found == {key: (key[1], key[1]) for key in roots}


@pytest.mark.parametrize("is_visible", [True, False])
def test_a_ray_misses_an_invisible_mesh(tmp_path, is_visible):
    b = scene()
    b.root["nodes"][OTHER]["translation"] = [10, 0, 0]
    b.root["nodes"][OTHER]["extensions"]["KHR_node_visibility"]["visible"] = is_visible
    on_click(b, OTHER, digit(b, 1.0))
    (path,) = saved([b.json()], tmp_path)
    (result,) = babylon.play([path], 1, probes={1: ["hit:10.2,0.2"]})
    assert np.hstack(result["values"]["1"]).tolist() == [OTHER if is_visible else -1]
    assert warned(path) != is_visible
