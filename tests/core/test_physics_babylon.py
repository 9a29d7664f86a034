"""Babylon's physics blocks, played here and in Babylon.js with Havok."""

import json
import shutil

import babylon
import flowgraph_core as fg
import pytest
from flowgraph_core import formats
from flowgraph_core.formats.babylon.blocks import BLOCKS
from flowgraph_core.formats.babylon.identity import EXTENSION
from flowgraph_core.formats.gltf import parse_document
from pytest import approx
from support.babylon_cases import differences, in_scene
from support.bodies import Bodies, place_of, run
from support.editor_graphs import Graph, coordinator, mesh, rich

CUBE = {"parent": None, "material": None, "rotation": [0, 0, 0], "scaling": [1, 1, 1]}
WATCH = {"box": ["position", "up", "right"]}


def vector(*numbers):
    return rich("Vector3", *numbers)


def scene(gravity, height, size=(1, 1, 1), **body):
    floor = {"name": "floor", "position": [0, -0.5, 0], "size": [99, 1, 99], "body": {"mass": 0}}
    box = {"name": "box", "position": [1, height, 2], "size": size, "body": {"mass": 2, **body}}
    meshes = [
        CUBE | floor,
        CUBE | box,
        CUBE | {"name": "plain", "position": [0, 0, 0], "size": size},
    ]
    return {"gravity": [0, gravity, 0], "meshes": meshes, "materials": [], "animationGroups": []}


def act(g, name, owner="box", **inputs):
    return g.add(name, body=g.read(mesh(owner), "physicsBody"), **inputs)


def watching(*steps, owner="box"):
    """A graph that takes some steps at the start, and keeps the velocities in variables."""
    g = Graph()
    reads = [
        g.set(each, g.add("Add", a=act(g, f"Get{each}Velocity", owner), b=vector(0, 0, 0)))
        for each in ("Linear", "Angular")
    ]
    g.on("SceneTick", *reads)
    g.on("SceneReady", *(step(g) for step in steps))
    return g


def speed(*numbers):
    return lambda g: act(g, "SetLinearVelocity", velocity=vector(*numbers))


def motion_type(number, owner="box"):
    return lambda g: act(g, "SetPhysicsMotionType", owner, motionType=number)


def mass_properties(g):
    found = act(g, "GetPhysicsMassProperties")
    first, *rest = (g.set(each, found[each]) for each in ("mass", "centerOfMass", "inertia"))
    return g.add("Sequence").to(out_0=first.to(*rest))


def pushed_each_frame():
    g = watching()
    g.on(
        "SceneTick",
        act(g, "ApplyForce", force=vector(3, 0, 1), location=g.read(mesh("box"), "position")),
    )
    return g


def without_a_body():
    g = Graph()
    missing = act(g, "ApplyImpulse", "plain").to(g.log("out"), error=g.log("error"))
    valid = g.set("valid", act(g, "GetLinearVelocity", "plain")["isValid"])
    g.on("SceneReady", valid, missing)
    act(g, "PhysicsCollisionEvent", "plain").to(error=g.set("failed", True))
    return g


def first_contact():
    g = Graph()
    event = act(g, "PhysicsCollisionEvent")
    is_floor = g.add("Equality", a=event["otherBody"], b=g.read(mesh("floor"), "physicsBody"))
    height = g.read(event["point"], "y")
    notes = [g.set("floor", is_floor), g.set("normal", event["normal"]), g.set("height", height)]
    event.to(
        done=g.add("DoN", maxExecutions={"className": "FlowGraphInteger", "value": 1}).to(*notes)
    )
    return g


FALLING, FLOATING = scene(-9.81, 20), scene(0, 5, (1, 2, 3))
CASES = {
    "fall": (FALLING, watching(speed(1, 2, 3))),
    "slide": (scene(-9.81, 0.5), watching(speed(5, 0, 0))),
    "rough": (scene(-9.81, 0.5, friction=0.1, restitution=0), watching(speed(0, 0, 3))),
    "impulse": (
        scene(0, 5),
        watching(lambda g: act(g, "ApplyImpulse", impulse=vector(0, 0.2, 0.1))),
    ),
    "force": (FALLING, pushed_each_frame()),
    "spin": (FLOATING, watching(lambda g: act(g, "SetAngularVelocity", velocity=vector(0, 0, 2)))),
    "capped": (scene(0, 5), watching(speed(300, 0, 0))),
    "animated": (FALLING, watching(motion_type(1), speed(1, 0, 0))),
    "keeps speed": (FALLING, watching(speed(1, 0, 0), motion_type(1))),
    "static": (FALLING, watching(speed(1, 0, 0), motion_type(0))),
    "dynamic again": (FALLING, watching(motion_type(0), motion_type(2))),
    "written": (FALLING, watching(lambda g: g.write(mesh("box"), "position", vector(9, 9, 9)))),
    "mass": (scene(0, 5), watching(mass_properties)),
    "no body": (FALLING, without_a_body()),
    "contact": (scene(-9.81, 2), first_contact()),
}


@pytest.fixture(scope="module")
def havok():
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    jobs = [
        {
            "graph": coordinator(g),
            "scene": described,
            "frames": 60,
            "watch": {} if name == "contact" else WATCH,
        }
        for name, (described, g) in CASES.items()
    ]
    return dict(zip(CASES, babylon.play_editor_graphs(jobs), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_simple_motion_is_within_a_hundredth_of_havoks(name, havok):
    described, g = CASES[name]
    expected = havok[name] | {"checkpoints": havok[name]["checkpoints"][1:]}
    assert differences(in_scene(coordinator(g), described), expected, tolerance=0.01) == []


def test_every_physics_block_is_compared():
    compared = {block.json["className"] for _, g in CASES.values() for block in g.blocks}
    physics = {name for name, each in BLOCKS.items() if each.family == "physics"}
    assert len(physics) == 9 and physics <= compared


def in_file(b, g):
    """A player for a graph in a glTF scene, as Babylon's loader mirrors it."""
    b.root["extensions"][EXTENSION] = {"flowGraph": coordinator(g)}
    return fg.Player(formats.read(parse_document(json.dumps(b.json()).encode())))


def test_a_loaded_scene_is_mirrored_for_vectors_and_spins():
    b, g = (
        Bodies((0, 0, 0)),
        watching(
            lambda g: act(g, "ApplyImpulse", impulse=vector(1, 0, 0), location=vector(-3, 1, 0))
        ),
    )
    box = b.body((3, 0, 0), name="box")
    player = run(in_file(b, g), 1)
    assert player.variables["Linear"] == approx((1, 0, 0))
    assert player.variables["Angular"] == approx((0, 0, -6), abs=0.02)
    assert place_of(player, box)[0] < 3 and player.get(f"/nodes/{box}/rotation")[2] > 0


def test_collisions_fire_until_the_body_sleeps_and_a_static_body_can_be_let_go():
    b, g = Bodies(), Graph()
    floor, _ = b.floor(), b.body((0, 0.5, 0), name="box")
    b.root["nodes"][floor]["name"] = "floor"
    act(g, "PhysicsCollisionEvent").to(done=g.log("hit"))
    g.add("ReceiveCustomEvent", {"eventId": "drop"}).to(done=motion_type(2, "floor")(g))
    player = run(in_file(b, g), 240)
    frames = [each.frame for each in player.outbox.drain()]
    assert frames.count(10) == 4 and max(frames) < 200
    player.send("drop")
    assert place_of(run(player, 60), floor)[1] == approx(-5.42, abs=0.05)
