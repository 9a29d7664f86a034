"""A frame with rigid bodies has the same bits, however it is reached."""

import os
from functools import partial
from random import Random

import flowgraph_core as fg
import pytest
from flowgraph_core import limits
from flowgraph_core.authoring.carry_over import carry_over
from flowgraph_core.physics.bodies import (
    Body,
    Collider,
    Joint,
    JointDrive,
    JointLimit,
    Material,
    Pose,
)
from flowgraph_core.physics.shapes import (
    Box,
    Capsule,
    Cylinder,
    HalfSpace,
    Hull,
    Sphere,
    TriangleMesh,
)
from flowgraph_core.physics.world import World
from flowgraph_core.runtime.snapshots import SnapshotStore
from flowgraph_core.runtime.state import State
from fuzzing.bodies import physics_scene
from support.bodies import CORNERS, Bodies, motion, place_of, run

SHAPES = [Box((1, 0.5, 0.8)), Sphere(0.4), Capsule(0.5, 0.3), Cylinder(0.6, 0.4), Hull.of(CORNERS)]
SHAPES += [Box((0.3, 0.02, 0.3))]
FLOORS = [
    HalfSpace(),
    TriangleMesh.of([(-9, 0, -9), (-9, 0, 9), (9, 0, 9), (9, 0, -9)], [(0, 1, 2), (0, 2, 3)]),
    Box((20, 0.1, 20)),
]
SHAPES += [TriangleMesh.of(CORNERS, [(0, 1, 3), (0, 3, 2), (0, 4, 5), (0, 5, 1)])]
LIMITS = [JointLimit((0, 1, 2)), JointLimit((0, 1, 2), 0, 1), JointLimit((0, 1, 2), 1, 1, 50, 1)]
LIMITS += [JointLimit((1,), -0.1, 0.1, 50, 1), JointLimit((0, 1, 2), 0.5, 1)]


def random_body(r):
    material = Material(r.random(), r.random() / 2, r.choice([None, "minimum", "average"]))
    colliders = tuple(
        Collider(r.choice(SHAPES), Pose((0.5 * i, 0, 0)), material, is_sensor=r.random() < 0.1)
        for i in range(r.choice([1, 1, 2]))
    )
    return Body(r.choice([*6 * ["dynamic"], "kinematic", "static"]), colliders)


def edit(world, r):
    """Make one random change, as a format's operations may between two steps."""
    keys, point = (
        sorted(world.bodies.keys() - {-1}),
        (r.uniform(-1, 1), r.uniform(0, 3), r.random()),
    )
    key = r.choice(keys) if keys else None
    match r.randrange(11) if len(keys) > 3 else 0:
        case 0 | 1:
            world.add(r.randrange(16), random_body(r), Pose(point))
        case 2:
            world.remove(key)
        case 3:
            world.apply_impulse(key, point, point=(0, 1, 0))
        case 4:
            world.place(key, Pose(point), r.random() < 0.5)
        case 5:
            world.change(key, random_body(r))
        case 6:
            world.change(key, world.bodies[key]._replace(is_enabled=r.random() < 0.5))
        case 7 | 8:
            drives = r.choice([(), (JointDrive(4, velocity=2, damping=1),)])
            joint = Joint(
                key, r.choice([None, *keys]), Pose(point), Pose(), (r.choice(LIMITS),), drives
            )
            world.set_joint(r.randrange(6), joint)
        case 9:
            world.set_joint(r.randrange(6), None)
        case 10:
            world.gravity = (r.random(), -9.81, 0)


def play_frame(state, world, seed):
    """Step, then edit, so that a snapshot has edits waiting. Return all that can be seen."""
    world.step(1 / 60)
    r = Random(seed * 1000 + state.frame)
    for _ in range(r.choice([0, 0, 1, 3])):
        edit(world, r)
    state.frame += 1
    reads = (world.pose, world.velocity, world.touches, world.contacts)
    seen = [[read(key) for read in reads] for key in world.bodies]
    return repr(
        (seen, world.cast_ray((0, 9, 0), (0, -9, 0)), [*map(world.joint_force, world.joints)])
    )


@pytest.mark.parametrize("seed", range(6))
def test_a_world_with_spawns_removals_and_joints_replays_from_any_frame(seed):
    def begin():
        world = World(state := State(0, []), pytest.fail)
        world.gravity = (0, -9.81, 0)
        world.add(-1, Body("static", (Collider(FLOORS[seed % 3]),)))
        world.is_in_metres = seed > 1
        world.watch_contacts(-1)
        return state, partial(play_frame, state, world, seed)

    _, play = begin()
    straight = [play() for _ in range(80)]
    (state, play), r, kept = begin(), Random(seed), []
    for frame in range(80):
        kept.append(state.copy())
        assert play() == straight[frame]
    for frame in r.sample(range(70), 5):
        state.copy_from(kept[frame])
        assert [play() for _ in range(10)] == straight[frame : frame + 10]
    state.copy_from(kept[0])
    for frame in range(80):
        state.copy_from(state.copy().copy())
        state.engine.running = None
        assert play() == straight[frame]


def seen(player):
    velocities = [player.get(each) for each in player.scene.stored if each.endswith("Velocity")]
    return repr((player.state.slots, velocities, player.stopped))


@pytest.mark.parametrize("seed", range(6))
def test_a_graphs_frames_are_the_same_after_a_restore_and_in_the_debugger(seed):
    r = Random(seed)
    asset = physics_scene(r, 0).asset()
    player, frames, snapshots = fg.Player(asset), [], []
    for frame in range(45):
        if frame % 6 == 5:
            player.select(r.randrange(len(player.scene.nodes)))
            player.set(f"/nodes/{r.randrange(5)}/translation", (0, r.random(), 0))
        player.tick() if frame else player.start()
        frames.append(seen(player))
        snapshots.append(player.snapshot())
    assert not player.stopped and frames[0] != frames[-1]
    for _ in range(4):
        first, last = sorted(r.sample(range(45), 2))
        player.restore(snapshots[first])
        player.replay(last)
        assert seen(player) == frames[last]
    debugger = fg.Debugger(asset, journal=player.journal)
    debugger.replay(44)
    assert seen(debugger) == frames[44]
    for _ in range(8):
        debugger.step_back()
        seen(debugger)
    assert debugger.frame < 44
    debugger.resume()
    debugger.replay(44)
    assert seen(debugger) == frames[44]


def test_the_engines_bytes_count_towards_the_budget_of_snapshots(monkeypatch):
    b = Bodies()
    for index in range(30):
        b.body((2 * index, 0, 0))
    player, store = b.play(), SnapshotStore()
    engine_bytes = len(player.snapshot().state.engine.saved)
    assert player.snapshot().state.engine.saved is player.snapshot().state.engine.saved
    monkeypatch.setattr(limits, "SNAPSHOT_BYTES", 20 * engine_bytes)
    for frame in range(60):
        store.add(frame, run(player, 1).snapshot(), None)
    assert 3 < len(store) < 20 and store.size <= limits.SNAPSHOT_BYTES


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*")
def test_a_run_goes_on_in_a_forked_process():
    import multiprocessing

    b = Bodies()
    pointer = motion(b.body(), "linearVelocity")
    player, context = b.play(10), multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(run(player, 10).get(pointer)), daemon=True)
    child.start()
    assert ours.poll(60) and ours.recv() == run(player, 10).get(pointer)
    child.join()


def test_bodies_keep_moving_when_a_run_is_carried_over_into_an_edited_scene():
    def version(radius):
        b = Bodies()
        b.floor()
        b.body(
            (0, 6, 0), b.collider(b.shape("sphere", radius=radius)), {"linearVelocity": (1, 0, 0)}
        )
        b.node("event/onTick")
        return fg.Player(b.asset())

    old, same, larger = run(version(0.5), 30), version(0.5), version(1)
    for new in (same, larger):
        carry_over(old, None, new, None)
    assert seen(run(same, 10)) == seen(run(old, 10))
    assert place_of(run(larger, 10), 1) == pytest.approx(place_of(old, 1), abs=1e-4)
    assert place_of(run(larger, 60), 1)[1] == pytest.approx(1, abs=0.01)
