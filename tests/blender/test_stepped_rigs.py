"""On the timeline, the graph sees rigs and drivers that depend on a graph or a simulation."""

import bpy
import pytest
from support import inside, scenes
from support.authoring import cube, ops, reopen
from support.inside import bring_in, follow, step
from support.takes import session

CAMERA = "/extensions/KHR_interactivity/activeCamera/position"


def mover():
    """A graph that moves A for a quarter of a second, and then leaves it."""
    b = scenes.named("A")
    tick = b.node("event/onTick")
    x = b.math("min", b.math("mul", tick["timeSinceStart"], 8.0), 2.0)
    tick.to(b.pointer("set", "/nodes/0/translation", "float3", value=b.math("combine3", x, x, x)))
    return b


def falling():
    made = cube("Stone", location=(0, 0, 9))
    bpy.ops.rigidbody.object_add()
    return made


def rigged_camera(kind):
    """Give the scene a camera that follows A, or a simulation."""
    target = bpy.data.objects["A"] if kind == "graph" else falling()
    bpy.ops.object.camera_add(location=(1, -5, 2))
    camera = bpy.context.scene.camera = bpy.context.object
    if kind == "parent":
        camera.parent = target
    else:
        limit = camera.constraints.new("LIMIT_DISTANCE")
        limit.target, limit.distance = target, 3
    return camera


def place(each):
    x, y, z = each.matrix_world.translation
    return pytest.approx((x, z, -y), abs=1e-4)


@pytest.mark.parametrize("kind", ["graph", "constraint", "parent"])
def test_a_camera_is_right_however_a_frame_is_reached(kind, tmp_path):
    asset, camera = bring_in(scenes.watch(mover(), CAMERA, "float3")), rigged_camera(kind)
    scene, seen = follow(30), set()
    # The graph moves A after it has been given the camera, so it is a step behind while A moves.
    frames = (30, 17, 45, 0, 46, 20)
    for frame in frames:
        scene.frame_set(frame)
        assert asset.player.variables["seen"] == place(camera) and scene.frame_current == frame
        seen.add(asset.player.variables["seen"])
    first = session()
    scene.frame_set(50)
    assert len(seen) > 1 and session() is first and not inside.codes(asset)
    camera.location.y = 4
    scene.frame_set(20)
    assert asset.player.variables["seen"] == place(camera)
    bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "a.blend"))
    scene.frame_set(60)
    assert asset.player.variables["seen"] == (last := place(camera))
    reopen(tmp_path / "a.blend")
    assert inside.stored().player.variables["seen"] == last


def test_play_without_a_viewport_sees_such_a_camera():
    asset, camera = bring_in(scenes.watch(mover(), CAMERA, "float3")), rigged_camera("graph")
    step(20)
    bpy.context.view_layer.update()
    assert asset.player.variables["seen"] == place(camera)


@pytest.mark.parametrize("kind", ["graph", "simulation"])
def test_a_driver_that_reads_a_graph_or_a_simulation(kind):
    asset, camera = bring_in(scenes.watch(mover(), CAMERA, "float3")), rigged_camera("graph")
    camera.constraints.clear()
    driver = camera.driver_add("location", 0).driver
    variable, driver.type = driver.variables.new(), "SUM"
    variable.type, source = "TRANSFORMS", variable.targets[0]
    source.id = bpy.data.objects["A"] if kind == "graph" else falling()
    source.transform_type = "LOC_Z"
    scene = follow()
    for frame in (30, 20, 40):
        scene.frame_set(frame)
        height = source.id.matrix_world.translation.z
        assert asset.player.variables["seen"][0] == pytest.approx(height) and 1 < height < 8.9


def test_a_render_and_a_bake_face_such_a_camera(tmp_path):
    bring_in(mover())
    camera, sign, scene = rigged_camera("graph"), cube("Sign"), bpy.context.scene
    ops.add_behaviour(kind="FACE_CAMERA")
    follow(0, fps=24)
    scene.render.engine, scene.render.filepath = "CYCLES", str(tmp_path / "frame")
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.frame_end, scene.frame_step, turns = 12, 12, []

    def note(*_):
        turns.append(sign.matrix_basis.to_quaternion())

    bpy.app.handlers.render_post.append(note)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        bpy.app.handlers.render_post.remove(note)
    scene.frame_step = 1
    ops.bake()
    scene.frame_set(12)
    towards = camera.matrix_world.translation.normalized()
    for turn in (turns[1], sign.matrix_world.to_quaternion()):
        assert (-turn.to_matrix().col[1]).xy.angle(towards.xy) < 1e-3
