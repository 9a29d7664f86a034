"""The artist's nodes for rigid bodies, compiled and as exported, and bodies through `attach`."""

import json
from copy import deepcopy

import flowgraph_core as fg
import pytest
from flowgraph_core.attach import attach
from flowgraph_core.maths.vector import unit
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from support.behaviours import SmallScene, TreeWriter, run
from support.bodies import PHYSICS, SHAPES, Bodies, motion, place_of

NUMBERS = st.floats(-3, 3)
VECTORS = st.tuples(NUMBERS, NUMBERS, NUMBERS)
TURNS = st.tuples(NUMBERS, NUMBERS, NUMBERS, st.floats(0.1, 3)).map(unit)
SCALES = st.sampled_from([(1, 1, 1), (2, 2, 2), (-1, 1, 1), (1, -1, 1), (-2, -2, -2)])


class Weightless(SmallScene):
    def __init__(self):
        super().__init__()
        shapes = {"shapes": [{"type": "box"}]}
        self.root["extensions"] = {PHYSICS: {"extras": {"gravity": [0, 0, 0]}}, SHAPES: shapes}
        self.root["extensionsUsed"] += [PHYSICS, SHAPES]

    def box(self, name, parent=None, kind="collider", **properties):
        physics = {kind: {"geometry": {"shape": 0}}}
        physics |= {"motion": {"mass": 2}} if kind == "collider" else {}
        return self.object(name, parent, extensions={PHYSICS: physics}, **properties)


def logged(player):
    return [each.text for each in player.outbox.drain() if isinstance(each, fg.LogLine)]


def numbers(text):
    return [float(each) for each in text.strip("is()[] ").split(",")]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(VECTORS, TURNS, TURNS, SCALES, SCALES)
def test_a_velocity_is_in_the_world_however_a_body_is_placed(velocity, outer, inner, above, own):
    scene, tree = Weightless(), TreeWriter()
    parent = scene.object("Parent", rotation=outer, scale=above)
    box = scene.box("Box", parent, rotation=inner, scale=own)
    last = tree.add("setVelocity", after=tree.add("onStart"), velocity=velocity)
    tree.log("is", last, [tree.add("getVelocity"), "velocity"], "float3")
    player = scene.play(tree.use(box), exported=True)
    run(player, 0.5)
    x, y, z = velocity
    assert place_of(player, box.id) == approx((x / 2, z / 2, -y / 2), abs=1e-4)
    assert numbers(logged(player)[0]) == approx(velocity, abs=1e-2)


@pytest.mark.parametrize("exported", [False, True])
def test_each_use_pushes_its_own_body_and_goes_on(exported):
    scene, tree = Weightless(), TreeWriter()
    boxes = [scene.box(f"Box {i}", translation=(3 * i, 0, 0)) for i in range(3)]
    push = tree.add("applyImpulse", after=tree.add("onClick"), impulse=(0, 4, 0), twist=(0, 0, 1))
    tree.log("pushed", push)
    shared = tree.tree()
    player = scene.play(*(tree.use(b)._replace(tree=shared) for b in boxes), exported=exported)
    player.select(boxes[2].id)
    speeds = [player.get(motion(each.id, "linearVelocity")) for each in boxes]
    assert speeds == [(0, 0, 0), (0, 0, 0), approx((0, 0, -2))] and logged(player) == ["pushed"]
    assert player.get(motion(boxes[2].id, "angularVelocity")) == approx((0, 3, 0))


@pytest.mark.parametrize(
    ("ray", "velocity", "spin"),
    [([(-0.5, 0.25, 0), (-9, 0.25, 0)], (0.5, 0, 0), (0, 0, -0.75)), ([], (0, 0, -0.5), (0, 0, 0))],
)
def test_a_click_pushes_what_was_clicked_even_if_the_ray_is_unknown(ray, velocity, spin):
    scene, tree = Weightless(), TreeWriter()
    group = scene.object("Group")
    box, click = scene.box("Box", group), tree.add("onClick")
    inputs = {"object": [click, "object"], "impulse": [click, "direction"]}
    tree.add("applyImpulseAt", after=click, point=[click, "point"], **inputs)
    player = scene.play(tree.use(group), exported=True)
    player.select(box.id, *ray)
    assert player.get(motion(box.id, "linearVelocity")) == approx(velocity)
    assert player.get(motion(box.id, "angularVelocity")) == approx(spin) and not player.unhandled


def test_a_ray_gives_its_point_normal_and_distance_in_blenders_axes():
    scene, tree = Weightless(), TreeWriter()
    scene.box("Box", translation=(0, 0, -4))
    ray = tree.add("rayCast", after=tree.add("onStart"), start=(0, 1, 0.25), end=(0, 9, 0.25))
    for key, type_ in (("point", "float3"), ("normal", "float3"), ("distance", "float")):
        tree.log("is", [ray, "hit"], [ray, key], type_)
    tree.log("miss", [ray, "miss"])
    found = map(numbers, logged(scene.play(tree.use(), exported=True)))
    assert [*found] == [approx([0, 3.5, 0.25]), approx([0, -1, 0]), approx([2.5])]


def test_a_trigger_tells_who_enters_and_leaves():
    scene, mover, watcher = Weightless(), TreeWriter(), TreeWriter()
    gate, box = scene.box("Gate", kind="trigger"), scene.box("Box", translation=(-2, 0, 0))
    mover.add("setVelocity", after=mover.add("onStart"), velocity=(6, 0, 0))
    trigger = watcher.add("onTrigger")
    mass = watcher.add("getRigidBody", object=[trigger, "object"])
    for flow in ("enter", "leave"):
        watcher.log(flow, [trigger, flow], [mass, "mass"])
    player = scene.play(mover.use(box), watcher.use(gate), exported=True)
    run(player, 1)
    assert logged(player) == ["enter 2", "leave 2"]


@pytest.mark.parametrize(
    ("setting", "key", "value", "pointer", "stored"),
    [
        ("ANIMATED", "animated", True, "isKinematic", True),
        ("MASS", "mass", 5.0, "mass", 5),
        ("GRAVITY", "gravity", 0.5, "gravityFactor", 0.5),
        ("CENTRE_OF_MASS", "centre", (1.0, 2.0, 3.0), "centerOfMass", (1, 3, -2)),
        ("INERTIA", "inertia", (1.0, 2.0, 3.0), "inertiaDiagonal", (1, 3, 2)),
    ],
)
def test_each_setting_is_written_in_gltfs_axes(setting, key, value, pointer, stored):
    scene, tree = Weightless(), TreeWriter()
    box = scene.box("Box")
    tree.add("setRigidBody", {"setting": setting}, after=tree.add("onStart"), **{key: value})
    player = scene.play(tree.use(box), exported=True)
    assert player.get(motion(box.id, pointer)) == approx(stored)


def test_attach_gives_a_stripped_file_its_bodies_back(tmp_path):
    b = Bodies()
    mesh = b.cube_mesh()
    b.static((0, -0.5, 0), b.collider({"mesh": mesh}), name="Floor", scale=(9, 1, 9))
    hull = b.collider({"mesh": mesh, "convexHull": True})
    b.after(0.1, b.push(b.body((0, 1, 0), hull, name="Box", mesh=mesh), (2.0, 0.0, 0.0)))
    source, stripped = b.save(tmp_path / "source.glb"), deepcopy(b.json())
    del stripped["extensions"], stripped["extensionsUsed"], stripped["nodes"][0]
    del stripped["nodes"][0]["extensions"]
    stripped["scenes"] = [{"nodes": [0]}]
    (tmp_path / "target.gltf").write_text(json.dumps(stripped))
    attach(source, tmp_path / "target.gltf", tmp_path / "out.gltf")
    players = [fg.Player(fg.load(each)) for each in (source, tmp_path / "out.gltf")]
    for each in players:
        each.start()
        run(each, 1)
    before, after = (place_of(each, each.inputs.node_index("Box")) for each in players)
    assert after == approx(before) and before[1] == approx(0.5, abs=0.01)
