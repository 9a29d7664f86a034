"""An object that a link gives during play is transformed as it is when its node names it."""

from dataclasses import replace
from math import pi
from random import Random

import pytest
from flowgraph_core.authoring.model import OBJECT, EventDeclaration, Socket, Use
from flowgraph_core.authoring.patches import plan_patch
from flowgraph_core.authoring.scene_index import NodeAxes
from flowgraph_core.authoring.terms import from_euler
from pytest import approx
from support.behaviours import SmallScene, TreeWriter, run

HELD = {"variable": "held", "type": OBJECT}
SAMPLE = (0.3, -0.5, 0.7)
NODES = [
    ("setLocation", {}, {"location": SAMPLE}),
    ("setRotation", {}, {"rotation": SAMPLE}),
    ("setScale", {}, {"scale": (2.0, 3.0, 4.0)}),
    ("moveTo", {}, {"location": SAMPLE, "duration": 0.1}),
    ("moveTo", {"to": "OBJECT", "scale": True}, {"duration": 0.0}),
    ("moveBy", {"space": "LOCAL"}, {"offset": SAMPLE}),
    ("moveBy", {"space": "PARENT"}, {"offset": SAMPLE}),
    ("rotate", {"space": "PARENT"}, {"rotation": SAMPLE}),
    ("rotate", {"space": "LOCAL"}, {"rotation": (0.0, 0.0, 4.0), "duration": 0.1}),
    ("spin", {}, {}),
    ("lookAt", {}, {"location": (4.0, 5.0, 6.0)}),
    ("getTransform", {"space": "LOCAL"}, {}),
    ("getTransform", {"space": "WORLD"}, {}),
]


def mixed_scene(seed):
    """Return a scene with a plain object, two turned ones, a connected bone and a skinned mesh."""
    random, scene = Random(seed), SmallScene()
    unit = scene.unit_scale = random.choice([1.0, 0.01])

    def add(name, axes):
        pose = {"translation": [random.random() for _ in "xyz"], "scale": [1.0, 2.0, 3.0]}
        turn = from_euler([random.random() for _ in "xyz"])
        return scene.object(name, axes=axes._replace(unit=unit), rotation=[*turn], **pose)

    def turned():
        after, before = (from_euler([random.randrange(4) * pi / 2 for _ in "xyz"]) for _ in "ab")
        return NodeAxes(after, before, (0.0, random.random(), 0.0))

    kinds = NodeAxes(), turned(), turned(), turned()._replace(is_connected=True), NodeAxes()
    objects = [add(name, axes) for name, axes in zip("ABCDE", kinds, strict=True)]
    scene.armatures[objects[4].id] = objects[1].id
    return scene, objects


def by_switch(t, wanted, objects):
    """Return a link that gives one of some objects, though it might give any."""
    never, given = [t.add("getVariable", {"variable": "never", "type": "bool"}), "value"], wanted
    for each in objects:
        given = [
            t.add("switch", {"type": OBJECT}, condition=never, true=each, false=given),
            "value",
        ]
    return given


def outcome(seed, node, position, is_linked):
    (scene, objects), (kind, settings, inputs), t = mixed_scene(seed), node, TreeWriter()
    targets = {"object": objects[position]}
    if settings.get("to"):
        targets["target"] = objects[(position + 2) % 5]
    if is_linked:
        targets = {key: by_switch(t, each, objects) for key, each in targets.items()}
    last = None if kind == "spin" else t.add("onStart")
    made = t.add(kind, settings, after=None if "get" in kind else last, **inputs, **targets)
    keys = ("location", "rotation", "scale") if "get" in kind else ()
    for key in keys:
        last = t.add(
            "setVariable", {"variable": key, "type": "float3"}, after=last, value=[made, key]
        )
    player = scene.play(t.use(), exported=bool(seed % 2))
    run(player, 0.2)
    found = [player.get(f"/nodes/{each.id}/matrix") for each in objects]
    return [x for each in (*found, *map(player.variables.__getitem__, keys)) for x in each]


@pytest.mark.parametrize(("seed", "node"), [*enumerate(NODES)])
def test_a_linked_object_is_transformed_as_a_constant_one(seed, node):
    for position in range(5):
        expected = outcome(seed, node, position, is_linked=False)
        assert outcome(seed, node, position, is_linked=True) == approx(expected, abs=1e-9)


def turning_tree(route):
    """Return a tree that turns the object which reaches it by some route, which is Self."""
    values = [Socket("thing", "Thing", OBJECT, None)]
    t = TreeWriter(events=[EventDeclaration("Turn", values)])
    start = t.add("onClick")
    if route == "variable":
        last, given = t.add("setVariable", HELD, after=start), [t.add("getVariable", HELD), "value"]
    elif route == "click":
        last, given = start, [start, "object"]
    else:
        if route == "event":
            t.add("sendEvent", {"event": "Turn"}, after=start)
        last = t.add("onEvent", {"event": "Turn"})
        given = [last, "thing"]
    t.add("setRotation", after=last, object=given, rotation=SAMPLE)
    return t


@pytest.mark.parametrize("route", ["variable", "click", "event", "page"])
def test_each_use_of_a_tree_turns_its_own_object(route):
    (scene, objects), constant = mixed_scene(1), TreeWriter()
    constant.add("setRotation", after=constant.add("onStart"), rotation=SAMPLE)
    trees = constant.tree(), turning_tree(route).tree()
    expected, player = (scene.play(*(Use(t, e) for e in objects[:4]), exported=True) for t in trees)
    for each in objects[:4]:
        if route == "page":
            player.send("Turn", {"thing": f"/nodes/{each.id}"})
        player.select(each.id)
        run(player, 0.05)
        pointer = f"/nodes/{each.id}/rotation"
        assert player.get(pointer) == approx(expected.get(pointer))


def test_objects_that_cannot_reach_a_node_add_nothing_to_the_graph():
    scene, objects = mixed_scene(1)
    scene.node_axes[objects[0].id] = NodeAxes()
    assert not any(scene.compile(turning_tree("variable").use(objects[0])).graph.using("ref/eq"))


def test_only_an_edit_that_passes_on_other_objects_needs_a_new_compile():
    (scene, objects), t = mixed_scene(1), turning_tree("variable")
    t.add("getTransform", object=objects[2])
    compiled, player = scene.compile(t.use(objects[0])), scene.play(t.use(objects[0]))
    t.log("Clicked", t.nodes[0].name)
    assert plan_patch(compiled, [t.use(objects[0])], player.machine, scene)
    t.nodes[1] = replace(t.nodes[1], inputs={"value": objects[2]})
    assert not plan_patch(compiled, [t.use(objects[0])], player.machine, scene)


def test_look_at_measures_in_the_units_of_get_transform():
    turns = []
    for unit in (1.0, 0.01):
        scene, t = SmallScene(), TreeWriter()
        scene.unit_scale, axes = unit, NodeAxes(unit=unit)
        eye, goal = (scene.object("A", axes=axes, translation=e) for e in ([1, 2, 3], [4, 0, 1]))
        place = [t.add("getTransform", {"space": "WORLD"}, object=goal), "location"]
        t.add("lookAt", after=t.add("onStart"), location=place)
        turns.append(scene.play(t.use(eye)).get(f"/nodes/{eye.id}/rotation"))
    assert turns[1] == approx(turns[0])


def test_a_node_can_choose_among_hundreds_of_bones():
    scene, t = SmallScene(), turning_tree("page")
    bones = [scene.object("B", axes=NodeAxes(from_euler((i / 99, 0, 0)))) for i in range(400)]
    player = scene.play(t.use(bones[0]))
    player.send("Turn", {"thing": "/nodes/1"})
    run(player, 0.05)
    assert player.get("/nodes/1/rotation") != (0, 0, 0, 1)
