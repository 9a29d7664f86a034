"""Valid files that Babylon.js plays wrongly, and the means to compare runs of them."""

import json
from copy import deepcopy
from math import inf

import numpy as np
from flowgraph_core import Builder
from flowgraph_core.formats.gltf.exporting.babylon_faults import avoid_babylon_faults
from flowgraph_core.formats.gltf.read_only_properties import ROOT
from support.graphs import load, on_start, play
from support.scenes import quad

TOP, BOX, BUTTON, OTHER = range(4)
FRAMES, CLICKS = 100, {2: BOX, 14: BUTTON, 55: OTHER}
PLACE, SIZE, WEIGHT = (f"/nodes/{BOX}/{each}" for each in ("translation", "scale", "weights/0"))
VISIBLE = "/nodes/{}/extensions/KHR_node_visibility/visible"
PROBES = [PLACE, SIZE, WEIGHT, f"/nodes/{BUTTON}/translation", "var:0"]
LINEAR = {"p1": (0.25, 0.25), "p2": (0.75, 0.75)}
CLIP = "/animations/0"


def scene():
    """BOX is below TOP, has a morph target, and is moved and scaled by CLIP in half a second."""
    b = Builder()
    plain, morphed = quad(b), quad(b, morphs=[(0.0, 0.0, 1.0)])
    b.root["nodes"] = [{"children": [BOX]}, {"mesh": morphed}, {"mesh": plain}, {"mesh": plain}]
    for node in b.root["nodes"]:
        node["extensions"] = {"KHR_node_visibility": {"visible": True}}
    times = b.accessor([0.0, 0.5])
    ends = b.accessor([(1.0, 1.0, 1.0), (3.0, 3.0, 3.0)])
    channels = [
        {"sampler": 0, "target": {"node": BOX, "path": p}} for p in ("translation", "scale")
    ]
    b.add("animations", {"channels": channels, "samplers": [{"input": times, "output": ends}]})
    b.variable("result", 0.0)
    return b


def on_click(b, node, *chain):
    return b.node("event/onSelect", {"nodeIndex": node}).to(*chain)


def start(b, begin=0.0, end=0.5, speed=1.0):
    return b.node("animation/start", animation=CLIP, startTime=begin, endTime=end, speed=speed)


def ease(b, pointer, type_, value, duration):
    return b.pointer("interpolate", pointer, type_, value=value, duration=duration, **LINEAR)


def digit(b, value):
    return b.set(0, b.math("add", b.math("mul", b.get(0), 10.0), value))


def colour_of_a_material_that_no_mesh_has(b):
    b.root["materials"] = [{"emissiveFactor": [0.25, 0.0, 0.0]}]
    glow = "/materials/0/emissiveFactor"
    on_click(b, BOX, b.pointer("set", PLACE, "float3", value=b.pointer("get", glow, "float3")))
    on_click(b, BUTTON, b.assign(glow, (1.0, 0.5, 0.0)), digit(b, 1.0))
    on_click(b, OTHER, ease(b, glow, "float3", (0.0, 0.0, 1.0), 0.2).to(done=digit(b, 2.0)))


def set_during_an_animation(b):
    on_click(b, BOX, start(b).to(done=digit(b, 1.0)))
    on_click(b, BUTTON, b.assign(PLACE, (9.0, 9.0, 9.0)))
    on_click(b, OTHER, start(b, 0.5, 0.25).to(done=digit(b, 2.0)))


def set_beside_a_start_whose_animation_is_gone(b):
    set_during_an_animation(b)
    on_start(b, b.node("animation/start", animation="", startTime=0.0, endTime=1.0, speed=1.0))


def set_on_every_tick_and_when_done(b):
    on_click(b, BOX, start(b).to(done=b.assign(SIZE, (7.0, 7.0, 7.0)).to(digit(b, 1.0))))
    b.node("event/onTick").to(b.assign(PLACE, (9.0, 9.0, 9.0)))


def set_through_a_reference(b):
    on_click(b, BOX, start(b))
    pointer = "/nodes/{target}/translation"
    on_click(b, BUTTON, b.pointer("set", pointer, "float3", target="/nodes/1", value=(9.0, 0, 0)))


def interpolation_that_starts_with_an_animation(b):
    on_click(b, BUTTON, start(b), ease(b, PLACE, "float3", (9.0, 9.0, 9.0), 0.2))


def interpolations_that_are_on_their_way_during_an_animation(b):
    turns = b.accessor([(0.0, 0.0, 0.0, 1.0)] * 2)
    clip = b.root["animations"][0]
    clip["samplers"].append(clip["samplers"][0] | {"output": turns})
    clip["channels"].append({"sampler": 1, "target": {"node": BOX, "path": "rotation"}})
    turn = f"/nodes/{BOX}/rotation"
    on_click(b, BOX, start(b, speed=0.3))
    move = ease(b, PLACE, "float3", (50.0, 0.0, 0.0), 1.0)
    on_click(b, BUTTON, move, ease(b, turn, "float4", (1.0, 0.0, 0.0, 0.0), 1.0))
    x, sine = (
        b.math(f"extract{size}", b.pointer("get", pointer, f"float{size}"))["0"]
        for pointer, size in ((PLACE, 3), (turn, 4))
    )
    tests = (
        b.math("lt", b.math("abs", b.math("sub", *each)), 0.05)
        for each in ((b.math("div", x, 50.0), 0.68), (sine, 0.87))
    )
    notes = [digit(b, b.node("type/boolToFloat", a=each)) for each in tests]
    on_click(b, OTHER, *notes, start(b), b.assign(PLACE, (0.0, 0.0, 0.0)))


def loop_that_goes_on_from_its_playhead(b):
    playhead = b.pointer("get", f"{CLIP}{ROOT}/playhead", "float")
    on_click(b, BOX, start(b, 0.0, inf))
    b.node("event/onTick").to(b.assign(PLACE, (9.0, 9.0, 9.0)))
    is_late = b.node("type/boolToFloat", a=b.math("gt", playhead, 0.3))
    on_click(b, OTHER, b.set(0, is_late), start(b, playhead))


def interpolated_weight(b):
    on_click(b, BOX, ease(b, WEIGHT, "float", 1.0, 0.5).to(done=digit(b, 1.0)))
    on_click(b, BUTTON, ease(b, WEIGHT, "float", 0.5, 0.2).to(done=digit(b, 2.0)))


def weight_that_is_set_on_its_way(b):
    on_click(b, BOX, ease(b, WEIGHT, "float", 1.0, 0.5).to(done=digit(b, 1.0)))
    has_moved = b.node("type/boolToFloat", a=b.math("gt", b.pointer("get", WEIGHT, "float"), 0.1))
    on_click(b, BUTTON, digit(b, has_moved), b.assign(WEIGHT, 0.25))


def toggle_below_a_hidden_parent(b, member=BOX, **target):
    pointer = VISIBLE.format(member)
    own = b.pointer("get", VISIBLE.format(BOX), "bool")
    on_start(b, b.assign(VISIBLE.format(TOP), False))
    on_click(b, BUTTON, b.pointer("set", pointer, "bool", value=b.math("not", own), **target))
    on_click(
        b, OTHER, b.assign(VISIBLE.format(TOP), True), digit(b, b.node("type/boolToFloat", a=own))
    )


def toggle_through_a_reference(b):
    toggle_below_a_hidden_parent(b, "{target}", target=f"/nodes/{BOX}")


def handlers_after_that_of_a_parent(b):
    for node, value in ((TOP, 3.0), (BOX, 1.0), (BOX, 2.0)):
        on_click(b, node, digit(b, value))


def target_outside_the_scene(b):
    gone = b.add("nodes", {"translation": [1, 2, 3]})
    b.root["scenes"] = [{"nodes": [TOP, BUTTON, OTHER]}]
    place = b.math("matDecompose", b.pointer("get", f"/nodes/{gone}/globalMatrix", "float4x4"))
    move = ease(b, f"/nodes/{gone}/translation", "float3", (4.0, 5.0, 6.0), 0.2)
    on_click(b, BOX, b.assign(f"/nodes/{gone}/scale", (2.0, 2.0, 2.0)), move)
    move.to(done=b.pointer("set", PLACE, "float3", value=place["translation"]))
    on_click(b, OTHER, b.pointer("set", SIZE, "float3", value=place["scale"]))


def animated_target_outside_the_scene(b):
    gone = b.add("nodes", {})
    b.root["scenes"] = [{"nodes": [TOP, BUTTON, OTHER]}]
    b.root["animations"][0]["channels"][0]["target"]["node"] = gone
    place = b.pointer("get", f"/nodes/{gone}/translation", "float3")
    on_click(b, BOX, start(b))
    on_click(b, OTHER, b.pointer("set", PLACE, "float3", value=place))


def computed_target_outside_the_scene(b):
    gone = b.get(b.variable("gone", b.add("nodes", {"translation": [1, 2, 3]})))
    b.root["scenes"] = [{"nodes": [TOP, BUTTON, OTHER]}]
    place = b.pointer("get", "/nodes/[n]/translation", "float3", n=gone)
    on_click(b, BOX, b.pointer("set", PLACE, "float3", value=place))


def place_below_a_parent_that_has_just_moved(b):
    place = b.math("matDecompose", b.pointer("get", f"/nodes/{BOX}/globalMatrix", "float4x4"))
    target = f"/nodes/{BUTTON}/translation"
    copies = [b.pointer("set", target, "float3", value=place["translation"]) for _ in range(2)]
    on_start(b, b.assign(PLACE, (1.0, 0.0, 0.0)))
    turn = b.assign(f"/nodes/{TOP}/rotation", (0.0, 0.6, 0.0, 0.8))
    on_click(b, OTHER, copies[0], b.assign(f"/nodes/{TOP}/translation", (1.0, 2.0, 3.0)), turn)
    turn.to(copies[1])


def start_from_the_playhead_on_every_tick(b):
    playhead = b.pointer("get", f"{CLIP}{ROOT}/playhead", "float")
    b.node("event/onTick").to(start(b, playhead), start(b, playhead))


def start_on_every_tick_that_is_turned_back_and_awaited(b):
    playhead, end = b.pointer("get", f"{CLIP}{ROOT}/playhead", "float"), b.variable("end", 0.5)
    again = start(b, playhead, b.get(end)).to(done=b.set(0, b.math("max", b.get(0), playhead)))
    b.node("event/onTick").to(again)
    on_click(b, OTHER, b.set(end, 0.25))


CASES = [
    set_during_an_animation,
    colour_of_a_material_that_no_mesh_has,
    set_beside_a_start_whose_animation_is_gone,
    set_on_every_tick_and_when_done,
    set_through_a_reference,
    interpolation_that_starts_with_an_animation,
    interpolations_that_are_on_their_way_during_an_animation,
    loop_that_goes_on_from_its_playhead,
    start_from_the_playhead_on_every_tick,
    start_on_every_tick_that_is_turned_back_and_awaited,
    interpolated_weight,
    place_below_a_parent_that_has_just_moved,
    weight_that_is_set_on_its_way,
    toggle_below_a_hidden_parent,
    toggle_through_a_reference,
    handlers_after_that_of_a_parent,
    target_outside_the_scene,
    animated_target_outside_the_scene,
    computed_target_outside_the_scene,
]


def versions(case):
    """Return a case's file as it was, rewritten, and rewritten again as after an import."""
    case(b := scene())
    roots = [b.json()]
    for _ in range(2):
        avoid_babylon_faults(root := deepcopy(roots[-1]))
        assert load(root).errors == []
        roots.append(root)
    return roots


def trace(root, clicks=CLICKS):
    player, rows = play(root), []
    for frame in range(FRAMES):
        if frame in clicks:
            player.select(clicks[frame])
        player.tick(1 / 60)
        rows.append(np.hstack([*map(player.get, PROBES[:-1]), player.variables[0]]))
    return np.array(rows)


def saved(roots, folder):
    for index, root in enumerate(roots):
        (folder / f"{index}.gltf").write_text(json.dumps(root))
    return [folder / f"{index}.gltf" for index in range(len(roots))]
