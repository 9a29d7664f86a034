"""Each of the artist's nodes does what it says, in Play and in the file that is written."""

from itertools import product
from math import pi, radians
from random import Random

import pytest
from flowgraph_core.authoring.artist import ARTIST_KINDS
from flowgraph_core.authoring.definition import NodeShape
from flowgraph_core.authoring.library import definitions
from flowgraph_core.authoring.model import FLOW, EventDeclaration, Socket
from flowgraph_core.authoring.scene_index import NodeAxes
from flowgraph_core.authoring.terms import from_euler
from flowgraph_core.maths.quaternion import multiply, rotate
from flowgraph_core.maths.vector import dot, unit
from pytest import approx
from support.behaviours import LIGHTS, SmallScene, TreeWriter, run
from support.graphs import logged

BASE = "/materials/{}/pbrMetallicRoughness/baseColorFactor"
VISIBLE = "/nodes/{}/extensions/KHR_node_visibility/visible"
RED = (1.0, 0.0, 0.0, 1.0)
both = pytest.mark.parametrize("exported", [False, True], ids=["play", "file"])


@pytest.fixture
def scene():
    return SmallScene()


def swap(v):
    return (v[0], -v[2], v[1], *v[3:])


def pose(player, scene, target):
    """Return an object's location and rotation in Blender, by the formulas of `NodeAxes`."""
    after, before, origin, unit, *_ = scene.axes(target.id)
    place = rotate([unit * x for x in swap(player.get(f"/nodes/{target.id}/translation"))], after)
    turn = multiply(multiply(after, swap(player.get(f"/nodes/{target.id}/rotation"))), before)
    return tuple(a - b for a, b in zip(place, origin, strict=True)), turn


def is_same_turn(a, b):
    return abs(dot(a, b)) == approx(1)


def random_axes(random):
    after, before = (from_euler([random.randrange(4) * pi / 2 for _ in "xyz"]) for _ in "ab")
    return NodeAxes(after, before, (0.0, random.random(), 0.0), random.choice([1.0, 0.01]))


def shapes(definition):
    defaults = {key: each.default for key, each in definition.settings.items()}
    yield defaults
    for key, setting in definition.settings.items():
        others = [c.key for c in setting.choices] or [True] * (setting.default is False)
        yield from ({**defaults, key: each} for each in others if each != "custom")


@pytest.mark.parametrize("kind", [id_ for id_, d in definitions().items() if not d.is_hidden])
def test_every_node_compiles_and_exports_with_each_choice(kind, scene):
    cube, definition = scene.object("Cube"), definitions()[kind]
    scene.action(cube)
    for settings in shapes(definition):
        if "interpolate" in kind and (
            settings["type"] in ("int", "bool") or settings.get("useSlerp")
        ):
            continue
        inputs, outputs = definition.sockets(NodeShape(settings))
        for side in (inputs, outputs):
            assert len({each.key for each in side}) == len(side)
            assert all(each.label[0].isupper() for each in side)
        t = TreeWriter()
        node = t.add(kind, settings)
        if any(each.type == FLOW for each in inputs):
            t.link(t.add("onStart"), "out", node, inputs[0].key)
        scene.play(t.use(cube), exported=True).tick()


@pytest.mark.parametrize(("seed", "is_linked"), [*product(range(6), (False, True))])
def test_transforms_are_set_and_read_in_blenders_axes(scene, seed, is_linked):
    cube = scene.object("Cube", axes=random_axes(Random(seed)))
    t, given = (
        TreeWriter(),
        {"location": (1, 2, 3), "rotation": (0.1, 0.2, 0.3), "scale": (4, 5, 6)},
    )
    last, got = t.add("onStart"), t.add("getTransform")
    for key, value in given.items():
        if is_linked:
            variable = {"variable": key, "type": "float3"}
            last = t.add("setVariable", variable, after=last, value=value)
            value = [t.add("getVariable", variable), "value"]
        last = t.add(f"set{key.title()}", after=last, **{key: value})
        last = t.add(
            "setVariable",
            {"variable": f"got {key}", "type": "float3"},
            after=last,
            value=[got, key],
        )
    player = scene.play(t.use(cube), exported=True)
    place, turn = pose(player, scene, cube)
    assert place == approx(given["location"])
    assert is_same_turn(turn, from_euler(given["rotation"]))
    assert all(player.variables[f"Cube.got {key}"] == approx(given[key]) for key in given)


def test_a_plain_object_has_y_up_in_the_file(scene):
    cube, t = scene.object("Cube"), TreeWriter()
    t.add(
        "setScale",
        after=t.add("setLocation", after=t.add("onStart"), location=(1, 2, 3)),
        scale=(4, 5, 6),
    )
    player = scene.play(t.use(cube))
    assert (player.get("/nodes/0/translation"), player.get("/nodes/0/scale")) == (
        (1, 3, -2),
        (4, 6, 5),
    )


@pytest.mark.parametrize(("seed", "space"), [*product(range(4), ("LOCAL", "PARENT"))])
def test_relative_moves_and_turns(scene, seed, space):
    start = from_euler((0.3, 0.5, 0.7))
    cube = scene.object("Cube", axes=random_axes(Random(seed)), rotation=[*start])
    t, settings = TreeWriter(), {"space": space}
    moved = t.add("moveBy", settings, after=t.add("onClick"), offset=(1, 2, 3))
    t.add("rotate", settings, after=moved, rotation=(0, 0, 1))
    player = scene.play(t.use(cube))
    place, turn = pose(player, scene, cube)
    player.select(cube.id)
    new_place, new_turn = pose(player, scene, cube)
    offset, by = rotate((1, 2, 3), turn) if space == "LOCAL" else (1, 2, 3), from_euler((0, 0, 1))
    assert [b - a for a, b in zip(place, new_place, strict=True)] == approx(offset)
    assert is_same_turn(new_turn, multiply(turn, by) if space == "LOCAL" else multiply(by, turn))


@both
def test_a_whole_turn_over_a_time_goes_all_the_way_round(scene, exported):
    cube, t = scene.object("Cube"), TreeWriter()
    turn = t.add(
        "rotate", {"easing": "LINEAR"}, after=t.add("onStart"), rotation=(0, 0, 2 * pi), duration=1
    )
    t.log("done", [turn, "done"])
    player = scene.play(t.use(cube), exported=exported)
    run(player, 0.75)
    assert is_same_turn(pose(player, scene, cube)[1], from_euler((0, 0, 1.5 * pi)))
    run(player, 0.5)
    assert is_same_turn(pose(player, scene, cube)[1], (0, 0, 0, 1))
    assert logged(player) == ["done"]


@both
def test_a_turntable_from_spin_or_from_every_frame(scene, exported):
    a, b, spin, t = scene.object("A"), scene.object("B"), TreeWriter(), TreeWriter()
    spin.add("spin", speed=radians(90))
    frame = t.add("everyFrame")
    t.add("rotate", after=frame, rotation=[t.add("combineXYZ", z=[frame, "time_step"]), "vector"])
    player = scene.play(spin.use(a), t.use(b), exported=exported)
    run(player, 1)
    assert is_same_turn(pose(player, scene, a)[1], from_euler((0, 0, pi / 2)))
    assert is_same_turn(pose(player, scene, b)[1], from_euler((0, 0, 1)))


@both
def test_move_to_takes_the_world_pose_of_a_target(scene, exported):
    parent = scene.object(
        "Parent", translation=[5, 0, 0], rotation=[*from_euler((0, 1, 0))], scale=[2, 2, 2]
    )
    cube, t = scene.object("Cube", parent), TreeWriter()
    goal = scene.object("Goal", translation=[1, 2, 3], rotation=[*from_euler((1, 0, 0))])
    move = t.add("moveTo", {"to": "OBJECT", "scale": True}, after=t.add("onClick"), target=goal)
    t.log("done", [move, "done"])
    player = scene.play(t.use(cube), exported=exported)
    player.select(cube.id)
    run(player, 0.9)
    assert logged(player) == []
    run(player, 0.2)
    assert player.get("/nodes/1/globalMatrix") == approx(player.get("/nodes/2/globalMatrix"))
    assert logged(player) == ["done"]


@both
def test_hover_colours_one_object_and_gives_its_own_colours_back(scene, exported):
    colours = [(0.1, 0.2, 0.3, 1.0), (0.4, 0.5, 0.6, 1.0)]
    parts, t = [scene.object(name, colours=colours) for name in "AB"], TreeWriter()
    hover = t.add("onHover")
    t.add("setColour", after=[hover, "enter"], colour=RED)
    t.add("resetColour", after=[hover, "leave"], duration=0.1)
    t.add("setColour", after=t.add("onStart", name="A"), colour=(0, 0, 0, 1))
    use = t.use()
    player = scene.play(*(use._replace(owner=each) for each in parts), exported=exported)
    player.hover(1)
    assert [player.get(BASE.format(i)) for i in range(4)] == [(0, 0, 0, 1)] * 2 + [RED] * 2
    player.hover(None)
    run(player, 0.2)
    assert [player.get(BASE.format(i)) for i in (2, 3)] == colours


@both
def test_switch_material_shows_one_variant_whichever_behaviour_asks(scene, exported):
    cube, t = scene.object("Cube"), TreeWriter(inputs=[Socket("m", "Material", "material")])
    buttons = {scene.object(name): scene.material(name) for name in "AB"} | {
        scene.object("C"): None
    }
    t.add(
        "switchMaterial", after=t.add("onClick"), object=cube, material=[t.add("groupInput"), "m"]
    )
    use = t.use()
    player = scene.play(
        *(use._replace(owner=b, inputs={"m": m}) for b, m in buttons.items()), exported=exported
    )
    for button in [*buttons] * 2:
        player.select(button.id)
        shown = [
            m
            for m in buttons.values()
            if player.get(VISIBLE.format(scene.material_variant(cube, m, ())))
        ]
        assert shown == [buttons[button]]


@both
def test_light_shape_key_visibility_and_clickability(scene, exported):
    lamp, t = scene.object("Lamp"), TreeWriter()
    toggle = t.add("toggle", after=t.add("showOrHide", after=t.add("onClick")))
    t.add("setShapeKey", {"name": "Smile"}, after=t.add("setLight", after=[toggle, "on"], power=2))
    t.add("setClickable", after=t.add("setLight", {"mode": "FACTOR"}, after=[toggle, "off"]))
    player, seen = scene.play(t.use(lamp), exported=exported), []
    for _ in range(3):
        player.select(0)
        seen.append((player.get(f"{LIGHTS}/0/intensity"), player.get(VISIBLE.format(0))))
    assert seen == [(100, False), (500, True), (500, True)]
    assert player.get("/nodes/0/weights/1") == 1


@both
@pytest.mark.parametrize(
    ("settings", "early", "late", "lines"),
    [
        ({}, 0.25, 1, ["done"]),
        ({"direction": "BACKWARDS"}, 0.75, 0, ["done"]),
        ({"loop": True}, 0.25, 0.25, []),
        ({"loop": True, "direction": "BACKWARDS"}, 0.75, 0.75, []),
    ],
)
def test_play_action(scene, exported, settings, early, late, lines):
    cube, t = scene.object("Cube"), TreeWriter()
    play = t.add(
        "playAction", settings, after=t.add("onStart"), action=scene.action(cube, 2), speed=2
    )
    t.log("done", [play, "done"])
    t.add("stopAction", after=t.add("onClick"))
    player = scene.play(t.use(cube), exported=exported)
    for seconds, expected in ((0.25, early), (1, late)):
        run(player, seconds)
        assert player.get("/nodes/0/translation")[0] == approx(expected)
    player.select(0)
    run(player, 0.1)
    assert (player.get("/nodes/0/translation")[0], logged(player)) == (approx(late), lines)


@both
@pytest.mark.parametrize("key", ["n", "out", "in", "object"])
def test_events_go_to_all_or_to_one_object(scene, exported, key):
    a, b, group = (scene.object(name) for name in ("A", "B", "Group"))
    scene.root["nodes"][group.id]["children"] = [a.id, b.id]
    ping = EventDeclaration("Ping", [Socket(key, "N", "int", 0)])
    sender, t, to_one = TreeWriter(events=[ping]), TreeWriter(), {"event": "Ping", "to": "OBJECT"}
    key = key if key == "n" else f"value:{key}"
    click = sender.add("onClick")
    sender.add("sendEvent", {"event": "Ping"}, after=click, **{key: 1})
    sender.add("sendEvent", to_one, after=click, object=a, **{key: 2})
    sender.add("sendEvent", to_one, after=click, object=[click, "object"], **{key: 3})
    received = t.add("onEvent", {"event": "Ping"})
    t.log("", t.log("", received, [t.add("self"), "object"], "object"), [received, key], "int")
    use = t.use(a)
    player = scene.play(use, use._replace(owner=b), sender.use(group), exported=exported)
    player.select(b.id)
    player.tick()
    assert " ".join(logged(player)) == "/nodes/0 1 /nodes/1 1 /nodes/0 2 /nodes/1 3"


@both
@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        ("toggle", {}, "on off on on"),
        ("toggle", {"start_on": True}, "off on off off"),
        ("once", {}, "out out"),
        ("cooldown", {}, "out out"),
        ("cycle", {"count": 2}, "0 1 0 0"),
        ("counter", {}, "out out out reached out"),
    ],
)
def test_flow_nodes_with_state(scene, exported, kind, settings, expected):
    cube, t = scene.object("Cube"), TreeWriter()
    node, definition = (
        t.add(kind, settings, after=t.add("onClick")),
        definitions()[f"artist/{kind}"],
    )
    t.link(t.add("onHover"), "enter", node, "reset")
    for each in definition.sockets(NodeShape(settings)).outputs:
        if each.type == FLOW:
            t.log(each.key, [node, each.key])
    player = scene.play(t.use(cube), exported=exported)
    for act in (player.select, player.select, player.select, player.hover, player.select):
        act(0)
    assert " ".join(logged(player)) == expected


@pytest.mark.parametrize(
    ("kind", "operation", "inputs", "expected"),
    [
        ("math", "DIVIDE", {"a": 1, "b": 0}, "0"),
        ("math", "MODULO", {"a": -1, "b": 3}, "2"),
        ("math", "MULTIPLY_ADD", {"a": 2, "b": 3, "c": 4}, "10"),
        ("math", "SQUARE_ROOT", {"a": -4}, "0"),
        ("compare", "EQUAL", {"a": 0.1 + 0.2, "b": 0.3}, "1"),
        ("compare", "LESS_THAN", {"a": 2, "b": 1}, "0"),
        ("booleanMath", "NOR", {}, "1"),
        ("vectorMath", "DISTANCE", {"a": (1, 3, 4), "b": (1, 0, 0)}, "5"),
        ("vectorMath", "SCALE", {"a": (3, 3, 3), "factor": 2}, "6"),
    ],
)
def test_maths(scene, kind, operation, inputs, expected):
    t = TreeWriter()
    t.log("", t.add("onStart"), [t.add(kind, {"operation": operation}, **inputs), "value"])
    assert logged(scene.play(t.use())) == [expected]


@pytest.mark.parametrize(
    "kind", [k for k, v in ARTIST_KINDS.items() if "operation" in v.definition.settings]
)
def test_a_computed_value_equals_the_folded_one(scene, kind):
    definition = definitions()[kind]
    for settings in shapes(definition):
        t = TreeWriter()
        inputs, (output,) = definition.sockets(NodeShape(settings))
        last, known = t.add("onStart"), [t.add("value", value=0.75), "value"]
        last = t.add("setVariable", after=last, value=known)
        for source in (known, [t.add("getVariable"), "value"]):
            node = t.add(kind, settings, **{each.key: source for each in inputs})
            last = t.log("", last, [node, "value"], output.type)
        folded, computed = logged(scene.play(t.use(), exported=True))
        assert folded == computed


def clicked(player, times):
    for _ in range(times):
        player.select(0)
        player.tick()
        yield


@both
def test_show_only_with_a_random_index_shows_one_part(scene, exported):
    t, whole = TreeWriter(), scene.object("Whole")
    parts = [scene.object(name, whole).id for name in "ABC"]
    index = t.add("math", a=[t.add("random", {"type": "int"}, max=8), "value"], b=1.0)
    t.add("showOnly", after=t.add("onClick"), index=[index, "value"])
    player = scene.play(t.use(whole), exported=exported)
    seen = {tuple(player.get(VISIBLE.format(e)) for e in parts) for _ in clicked(player, 40)}
    assert seen == {(True, False, False), (False, True, False), (False, False, True)}


@both
@pytest.mark.parametrize("keep", [False, True])
def test_a_random_colour_is_one_for_all_materials_and_is_the_one_kept(scene, keep, exported):
    t, cube = TreeWriter(), scene.object("Cube", colours=(RED, RED))
    colour = [t.add("random", {"type": "float3"}), "value"]
    t.add("setColour", {"keep": keep}, after=t.add("onClick"), colour=colour)
    t.add("resetColour", after=t.add("onEvent", {"event": "reset"}))
    player = scene.play(t.use(cube), exported=exported)
    for _ in clicked(player, 3):
        assert (drawn := player.get(BASE.format(0))) == player.get(BASE.format(1)) != RED
    player.send("reset")
    player.tick()
    assert player.get(BASE.format(1)) == (drawn if keep else RED)


def test_a_kept_colour_that_comes_from_the_last_changes_once(scene):
    t, cube = TreeWriter(), scene.object("Cube", colours=(RED,))
    darker = t.add("vectorMath", a=[t.add("getColour"), "colour"], b=(-0.25, 0, 0))
    t.add("setColour", {"keep": True}, after=t.add("onClick"), colour=[darker, "value"])
    player = scene.play(t.use(cube))
    assert [player.get(BASE.format(0))[0] for _ in clicked(player, 2)] == [0.75, 0.5]


def test_a_random_integer_takes_each_value_from_min_to_max(scene):
    t = TreeWriter()
    loop = t.add("repeat", after=t.add("onStart"), count=200)
    t.log("", [loop, "each"], [t.add("random", {"type": "int"}, min=-1, max=2), "value"], "int")
    assert set(logged(scene.play(t.use()))) == {"-1", "0", "1", "2"}


@both
@pytest.mark.parametrize(("alpha", "expected"), [(False, 0.25), (True, 1.0)])
def test_glass_stays_see_through_unless_its_alpha_is_set_too(scene, alpha, expected, exported):
    t, glass = TreeWriter(), scene.object("Glass", colours=((0.0, 0.0, 1.0, 0.25),))
    t.add("setColour", {"alpha": alpha, "keep": True}, after=t.add("onClick"), colour=RED)
    player = scene.play(t.use(glass), exported=exported)
    assert {player.get(BASE.format(0)) for _ in clicked(player, 2)} == {(1, 0, 0, expected)}


@both
@pytest.mark.parametrize("seconds", [0.0, 0.5, 3.0])
@pytest.mark.parametrize("angle", [3.0, pi, 7.0])
def test_any_turn_gives_way_to_a_later_one(scene, angle, seconds, exported):
    t, card = TreeWriter(), scene.object("Card")
    turn = t.add("rotate", after=t.add("onStart"), rotation=(0, 0, angle), duration=2.0)
    t.log("done", [turn, "done"])
    t.add("setRotation", after=t.add("onClick"), duration=seconds)
    player = ticked(scene.play(t.use(card), exported=exported), 30)
    player.select(0)
    assert abs(ticked(player, 200).get("/nodes/0/rotation")[3]) == approx(1)
    assert logged(player) == []


def ticked(player, frames):
    for _ in range(frames):
        player.tick()
    return player


@pytest.mark.parametrize("scale", [(1, -1, 1), (1, 1, -2), (-1, -1, -1), (-1, -1, 1)])
@pytest.mark.parametrize("own", [(1, 1, 1), (0, 0, 0)])
def test_move_to_matches_a_mirrored_target_even_from_no_size(scene, scale, own):
    t, mover = TreeWriter(), scene.object("Mover", scale=own)
    turn = (0.0, 0.6, 0.0, 0.8)
    axes = NodeAxes(is_mirrored=True)
    target = scene.object("Target", axes=axes, translation=(5, 0, 0), rotation=turn, scale=scale)
    t.add("moveTo", {"to": "OBJECT", "scale": True}, after=t.add("onStart"), target=target)
    player = ticked(scene.play(t.use(mover)), 70)
    for key in ("translation", "rotation", "scale"):
        assert player.get(f"/nodes/0/{key}") == approx(player.get(f"/nodes/1/{key}"), abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_look_at_aims_exactly_below_an_uneven_scale(scene, seed):
    t, r = TreeWriter(), Random(seed)
    parent = scene.object("Parent", scale=[r.uniform(0.3, 3) for _ in range(3)])
    x, y, z = (r.uniform(-3, 3) for _ in range(3))
    t.add("lookAt", after=t.add("onStart"), location=(x, y, z))
    front = scene.play(t.use(scene.object("Sign", parent))).get("/nodes/1/globalMatrix")[8:11]
    assert unit(front) == approx(unit((x, z, -y)))


@pytest.mark.parametrize("own", [(0, 0, 0), (2, 1, 0)])
@pytest.mark.parametrize("has_parent", [False, True])
def test_an_object_of_no_size_is_moved_and_aimed_as_any_other(scene, own, has_parent):
    t, pose = TreeWriter(), {"translation": (1, 2, 3), "rotation": (0, 0.6, 0, 0.8)}
    parent = scene.object("Parent", scale=(2, 2, 2), **pose) if has_parent else None
    flat, plain = (scene.object("Sign", parent, scale=each) for each in (own, (1, 1, 1)))
    target = scene.object("Target", translation=(5, 1, 0))
    start = t.add("onStart")
    moved = t.add("moveTo", {"to": "OBJECT"}, after=start, target=target, duration=0.0)
    t.add("lookAt", after=moved, location=(4, 5, 6))
    player = scene.play(t.use(flat), t.use(plain))
    assert player.get(f"/nodes/{flat.id}/globalMatrix")[12:15] == approx((5, 1, 0))
    turns = [player.get(f"/nodes/{each.id}/rotation") for each in (flat, plain)]
    assert turns[0] == approx(turns[1]) and player.get(f"/nodes/{flat.id}/scale") == own


def test_a_duration_that_is_worked_out_to_be_zero_acts_at_once(scene):
    t = TreeWriter()
    loop = t.add("repeat", after=t.add("onStart"), count=3)
    t.add(
        "moveBy", after=[loop, "each"], offset=(1, 0, 0), duration=[t.add("getVariable"), "value"]
    )
    assert scene.play(t.use(scene.object("Cube"))).get("/nodes/0/translation") == (3, 0, 0)


@pytest.mark.parametrize("speed", [0.0, -1.0])
def test_a_speed_that_cannot_play_is_said_on_its_node(scene, speed):
    t, door = TreeWriter(), scene.object("Door")
    t.add("playAction", after=t.add("onClick"), action=scene.action(door), speed=speed)
    (fault,) = scene.compile(t.use(door)).diagnostics
    assert fault.severity == "warning" and "set Direction" in fault.message
