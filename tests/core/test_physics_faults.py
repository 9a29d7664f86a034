"""Bad bodies, limits, a failing or missing engine, and the commands on files with bodies."""

import json
import subprocess
import sys
from math import inf, nan

import flowgraph_core as fg
import pytest
from flowgraph_core import formats, limits
from flowgraph_core.cli import main
from flowgraph_core.formats.gltf import parse_document
from flowgraph_core.formats.stored_copy import without_geometry
from flowgraph_core.physics import engine_access
from flowgraph_core.physics.rapier import engine
from pytest import approx
from support.bodies import PHYSICS, SHAPES, Bodies, motion, place_of, run

OWN = f"/nodes/1/extensions/{PHYSICS}"


def mesh_of(b, points, indices):
    primitive = {
        "attributes": {"POSITION": b.accessor(points)},
        "indices": b.accessor(indices, "H"),
    }
    return {"mesh": b.add("meshes", {"primitives": [primitive]})}


TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 0, 1)]
FAULTS = {
    f"/extensions/{SHAPES}/shapes/1/sphere/radius": lambda b: b.body(
        collider=b.collider(b.shape("sphere", radius=-1))
    ),
    f"/extensions/{SHAPES}/shapes/1/box": lambda b: b.body(
        collider=b.collider(b.shape(size=(1, 0, 1)))
    ),
    f"/extensions/{SHAPES}/shapes/1/type": lambda b: b.body(collider=b.collider(b.shape("torus"))),
    f"{OWN}/motion/mass": lambda b: b.body(motion={"mass": -1}),
    f"{OWN}/motion/linearVelocity": lambda b: b.body(motion={"linearVelocity": (1e30, 0, 0)}),
    f"{OWN}/collider/geometry/shape": lambda b: b.body(collider={"geometry": {"shape": 9}}),
    f"{OWN}/collider/geometry": lambda b: b.body(
        collider=b.collider(mesh_of(b, [(1, 1, 1)] * 3, [0, 1, 2]) | {"convexHull": True})
    ),
    "/meshes/0/primitives/0/indices": lambda b: b.body(
        collider=b.collider(mesh_of(b, TRIANGLE, [0, 1, 3]))
    ),
    f"{OWN}/joint/connectedNode": lambda b: b.place(physics={"joint": {"connectedNode": 7}}),
    f"{OWN}/trigger/nodes": lambda b: b.place(physics={"trigger": {"nodes": [0]}}),
}


@pytest.mark.parametrize("location", FAULTS)
def test_a_faulty_part_is_reported_at_its_place_and_the_rest_plays(location):
    b = Bodies()
    good = b.body((9, 0, 0))
    FAULTS[location](b)
    b.node("event/onStart")
    asset = b.asset()
    assert [(each.code, each.location) for each in asset.diagnostics] == [("bad-gltf", location)]
    assert place_of(run(fg.Player(asset), 30), good)[1] < -1


def test_a_collider_has_the_weights_that_it_starts_with_and_says_so():
    b = Bodies()
    mesh = b.cube_mesh()
    b.root["meshes"][mesh]["primitives"][0]["targets"] = [{"POSITION": b.accessor([(0, 2, 0)] * 8)}]
    b.static(collider=b.collider({"mesh": mesh}), mesh=mesh, weights=[0.5])
    box = b.body((0, 2.5, 0))
    b.node("event/onStart")
    asset = b.asset()
    assert [each.code for each in asset.diagnostics] == ["physics-unsupported"]
    assert place_of(run(fg.Player(asset), 60), box)[1] == approx(2, abs=0.002)


def test_too_many_concave_meshes_on_dynamic_bodies_stop_the_graph(monkeypatch):
    monkeypatch.setattr(limits, "CONCAVE_MESHES", 2)
    b = Bodies()
    for geometry in ({"mesh": b.cube_mesh()}, mesh_of(b, TRIANGLE, [0, 1, 2])):
        for place in range(3):
            b.body((3 * place, 3 * geometry["mesh"], 0), b.collider(geometry))
    b.node("event/onStart")
    player = fg.Player(b.asset())
    player.tick()
    assert player.stopped.code == "physics-limit"
    assert len(player.machine.simulation.world.bodies) == 6


@pytest.mark.parametrize(
    "step",
    [
        lambda b: b.push(0, (nan, 0.0, 0.0)),
        lambda b: b.pointer("set", motion(0, "linearVelocity"), "float3", value=(inf, 0.0, 0.0)),
        lambda b: b.pointer("set", "/nodes/0/translation", "float3", value=(nan, 0.0, 0.0)),
        lambda b: b.assign("/nodes/0/rotation", (0.0, 0.0, 0.0, 0.0)),
        lambda b: b.assign(motion(0, "mass"), -1.0),
        lambda b: b.assign(f"/extensions/{SHAPES}/shapes/0/box/size", (1.0, -1.0, 1.0)),
    ],
)
def test_a_bad_number_during_play_is_left_out_with_a_warning(step):
    b = Bodies()
    body = b.body()
    b.after(0.1, step(b))
    player = b.play()
    player.replay(60)
    assert [each.code for each in player.unhandled] == ["physics-value"] and not player.stopped
    assert place_of(player, body) == approx((0, -4.92, 0), abs=0.01)


def test_a_panic_in_the_engine_stops_the_graph_and_the_past_can_be_restored(monkeypatch):
    b = Bodies()
    b.body()
    player = b.play(5)
    before = player.snapshot()
    with monkeypatch.context() as patch:
        patch.setattr(
            engine.Engine, "step", lambda *_: engine.rp.SharedShape.trimesh(TRIANGLE, [(0, 1, 7)])
        )
        player.tick()
    assert player.stopped.code == "physics-failed" and player.state.engine.running is None
    player.restore(before)
    assert place_of(run(player, 55), 0)[1] == approx(-4.92, abs=0.01)


@pytest.mark.parametrize(
    ("name", "most"),
    [("BODIES", 2), ("COLLIDERS", 2), ("BODY_NESTING", 0), ("COLLIDER_TRIANGLES", 35)],
)
def test_a_file_past_a_limit_has_no_bodies(name, most, monkeypatch):
    b = Bodies()
    collider = b.collider({"mesh": b.cube_mesh()})
    for _ in range(3):
        b.static(collider=collider)
    monkeypatch.setattr(limits, name, most)
    asset = b.asset()
    assert [each.code for each in asset.errors] == ["size-limit"] and asset.scene.bodies is None


@pytest.mark.parametrize(("spacing", "stops"), [(0, True), (2, False)])
def test_a_crowd_of_overlapping_bodies_is_refused_before_the_step(spacing, stops, monkeypatch):
    monkeypatch.setattr(limits, "COLLIDER_PAIRS", 1000)
    b = Bodies()
    collider = b.collider()
    for index in range(100):
        b.body((index % 2 * spacing, index // 2 * spacing, 0), collider)
    b.node("event/onStart")
    player = fg.Player(b.asset())
    player.start()
    assert (player.stopped and player.stopped.code) == ("physics-limit" if stops else None)


def tower(mass=1, gravity=None, is_reordered=False):
    """A box with a trigger below it. A click pushes it, and only then can it reach the trigger."""
    b = Bodies(gravity)
    if is_reordered:
        b.place(name="Spare")
    mesh = b.cube_mesh()
    hull = b.collider({"mesh": mesh, "convexHull": True})
    box = b.body((0, 1, 0), hull, {"mass": mass}, name="Box", mesh=mesh)
    b.static(name="Stand")
    pit = b.trigger((0, -3, 0), name="Pit", scale=(50, 1, 50))
    b.node("event/onSelect", {"nodeIndex": box}).to(b.push(box, (5.0, 0.0, 0.0)))
    fallen = b.node("event/rigid_body_triggerEntered", {"nodeIndex": pit})
    fallen.to(b.assign(motion(box, "linearVelocity"), (0.0, 0.0, 0.0)), b.log("fell"))
    return b


def test_without_the_engine_the_graph_plays_with_one_message(monkeypatch):
    monkeypatch.setattr(engine_access, "engine_class", lambda: None)
    b = tower()
    b.after(0.1, b.log("later"))
    player = fg.Player(b.asset())
    player.select("Box")
    player.restore(player.snapshot())
    player.replay(30)
    assert [each.code for each in player.unhandled] == ["physics-unavailable"]
    assert [each.text for each in player.outbox.drain()] == ["later"]
    assert place_of(player, 0) == (0, 1, 0) and not player.stopped


def test_a_scene_without_bodies_does_not_import_the_engine():
    script = (
        "import sys, flowgraph_core as fg; b = fg.Builder(nodes=[{}]); b.node('event/onTick');"
        "fg.Player(b.asset()).tick(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"rapier3d", "flowgraph_core.physics.world"} & {*modules}


def command(capsys, *words):
    status = main(list(map(str, words)))
    return status, "".join(capsys.readouterr())


def test_run_check_show_inspect_and_upgrade_work_with_bodies(tmp_path, capsys):
    path = tower().save(tmp_path / "tower.glb")
    expect = [
        {
            "time": 0.05,
            "pointer": motion(0, "linearVelocity"),
            "equals": [0, 0, 0],
            "tolerance": 0.01,
        }
    ]
    scenario = {
        "version": 1,
        "seconds": 2,
        "inputs": [{"time": 0.1, "select": "Box"}],
        "expect": expect,
    }
    (tmp_path / "push.json").write_text(json.dumps(scenario))
    status, text = command(capsys, "run", path, "--scenario", tmp_path / "push.json")
    assert status == 0 and "fell" in text, text
    status, text = command(capsys, "check", path, "--min-coverage", 100, "--effort", 0.2)
    assert status == 0 and "warning [" not in text, text
    text = command(capsys, "show", path)[1]
    assert "on trigger entered Pit" in text and "nodeIndex: Box" in text, text
    text = command(capsys, "inspect", path)[1]
    assert all(each in text for each in ("dynamic", "static", "trigger")), text
    assert command(capsys, "upgrade", path, "-o", tmp_path / "new.glb")[0] == 0
    status, text = command(capsys, "diff", path, tmp_path / "new.glb")
    assert status == 0 and "same" in text, text


@pytest.mark.parametrize(
    ("change", "status"),
    [({"mass": 2}, 1), ({"gravity": (0, -5, 0)}, 1), ({"is_reordered": True}, 0)],
)
def test_diff_notices_what_changes_the_motion(change, status, tmp_path, capsys):
    old, new = tower().save(tmp_path / "old.glb"), tower(**change).save(tmp_path / "new.glb")
    found, text = command(capsys, "diff", old, new, "--effort", 0.2)
    assert found == status, text


def test_check_names_a_handler_or_impulse_without_its_body(tmp_path, capsys):
    b = Bodies()
    plain = b.static()
    b.node("event/rigid_body_triggerExited", {"nodeIndex": plain}).to(b.log("left"))
    b.node("event/onStart").to(b.push(plain))
    text = command(capsys, "check", b.save(tmp_path / "a.glb"), "--effort", 0.1)[1]
    assert "has no trigger" in text and "not part of a body" in text


def test_a_stored_copy_keeps_the_meshes_of_colliders():
    document = parse_document(json.dumps(tower().json()).encode())
    asset = formats.read(parse_document(without_geometry(document).encode()))
    assert asset.diagnostics == []
    assert place_of(run(fg.Player(asset), 30), 0) == approx((0, 1, 0), abs=0.01)
