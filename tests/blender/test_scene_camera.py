"""On the timeline, the graph sees the scene's camera where Blender has it."""

import math

import bpy
import pytest
from flowgraph_core import Builder
from support import inside, scenes
from support.inside import bring_in, follow
from support.takes import session
from support.watching import PLACE, on_a_path, rig, slide, watcher

CAMERA = "/extensions/KHR_interactivity/activeCamera"


def test_the_scene_camera_is_the_active_camera_in_the_assets_own_space():
    b = scenes.watch(watcher(f"{CAMERA}/position"), f"{CAMERA}/rotation", "float4", "turn")
    asset, scene = (
        bring_in(scenes.watch(b, f"{CAMERA}/perspective/yfov", "float", "yfov")),
        bpy.context.scene,
    )
    bpy.ops.object.camera_add(location=(0, -5, 1), rotation=(math.pi / 2, 0, 0))
    scene.camera = camera = bpy.context.object
    camera.data.sensor_fit, camera.data.angle_y = "VERTICAL", 0.6
    slide(camera)
    follow(30)
    assert asset.player.variables["seen"] == pytest.approx((3, 1, 5))
    assert asset.player.variables["turn"] == pytest.approx((0, 0, 0, 1), abs=1e-6)
    assert asset.player.variables["yfov"] == pytest.approx(0.6)
    bpy.data.objects["asset Root"].location.x = 10
    scene.frame_set(10)
    assert asset.player.variables["seen"] == pytest.approx((-9, 1, 5))


def test_a_scene_camera_that_the_graph_moves():
    b = Builder(
        nodes=[{"name": "C", "camera": 0}],
        cameras=[{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
    )
    asset = bring_in(
        scenes.watch(
            scenes.set_on_start(b, {PLACE: (1.0, 2.0, 3.0)}), f"{CAMERA}/position", "float3"
        )
    )
    bpy.context.scene.camera = bpy.data.objects["C"]
    scene = follow(5)
    session = inside.module("playback.current_session").state.session
    scene.frame_set(6)
    assert (
        asset.player.variables["seen"] == (1, 2, 3)
        and inside.module("playback.current_session").state.session is session
    )


def watching_camera(b=None):
    b = scenes.watch(b or scenes.named("A"), f"{CAMERA}/position", "float3")
    asset = bring_in(scenes.watch(b, f"{CAMERA}/rotation", "float4", "turn"))
    bpy.ops.object.camera_add(location=(1, -5, 2), rotation=(1, 0.2, 0.3))
    bpy.context.scene.camera = bpy.context.object
    bpy.ops.object.empty_add(location=(0, 1, 0.5))
    return asset, bpy.context.scene.camera, bpy.context.object


def assert_sees(asset, camera):
    """The graph agrees with Blender's own evaluation."""
    to_gltf = inside.module("bindings.binding").Y_UP_TO_Z_UP.inverted()
    position, turn, _ = (to_gltf @ camera.matrix_world).decompose()
    x, y, z, w = asset.player.variables["turn"]
    assert asset.player.variables["seen"] == pytest.approx(position[:], abs=1e-4)
    assert abs(sum(a * b for a, b in zip(turn, (w, x, y, z), strict=True))) > 1 - 1e-6


@pytest.mark.parametrize("mode", ["ZXY", "QUATERNION"])
def test_a_camera_with_delta_transforms_is_where_blender_has_it(mode):
    asset, camera, _ = watching_camera()
    camera.rotation_mode, camera.delta_location = mode, (1, 2, 3)
    camera.delta_rotation_euler, camera.delta_rotation_quaternion = (0.3, 0, 1), (0.8, 0, 0.6, 0)
    follow(5)
    assert_sees(asset, camera)


@pytest.mark.parametrize("influence", [1, 0.4])
@pytest.mark.parametrize("kind", ["TRACK_TO", "DAMPED_TRACK"])
def test_an_aimed_camera_is_right_however_a_frame_is_reached(kind, influence):
    asset, camera, target = watching_camera()
    constraint = camera.constraints.new(kind)
    constraint.target, constraint.influence = target, influence
    constraint.track_axis = "TRACK_NEGATIVE_Z"
    slide(target)
    scene = follow(20)
    for frame in (20, 4, 28, 10, 12):
        scene.frame_set(frame)
        assert_sees(asset, camera)
    constraint.influence = 0.7
    scene.frame_set(12)
    assert_sees(asset, camera)


@pytest.mark.parametrize("relation", ["parent", "target"])
def test_a_camera_that_depends_on_a_node_that_the_graph_moves(relation):
    moves = {PLACE: (1.0, 2.0, 3.0), "/nodes/0/rotation": (0.6, 0.0, 0.0, 0.8)}
    asset, camera, _ = watching_camera(scenes.set_on_start(scenes.named("A"), moves))
    if relation == "parent":
        camera.parent = bpy.data.objects["A"]
    else:
        camera.constraints.new("TRACK_TO").target = bpy.data.objects["A"]
    follow(20)
    assert_sees(asset, camera)


def test_any_rig_counts_while_it_is_still():
    asset, camera, target = watching_camera()
    camera.constraints.new("COPY_LOCATION").target = target
    follow(10).frame_set(12)
    assert_sees(asset, camera)


def test_a_cut_counts_from_its_frame_unless_blender_skips_its_camera():
    asset, camera, _ = watching_camera()
    scene = bpy.context.scene
    scene.timeline_markers.new("First", frame=0).camera = camera
    for frame in (7, 7, 11):
        bpy.ops.object.camera_add(location=(len(scene.objects), 0, 0))
        scene.timeline_markers.new("Cut", frame=frame).camera = bpy.context.object
    bpy.context.object.hide_render = True
    follow(fps=24)  # No step falls on frame 7.
    for frame in (6, 7, 12):
        scene.frame_set(frame)
        assert_sees(asset, scene.camera)


@pytest.mark.parametrize(
    "kind", ["path", "path parent", "strip", "driver", "bone parent", "LOCKED_TRACK"]
)
def test_a_rigged_camera_is_right_however_a_frame_is_reached(kind, monkeypatch):
    asset, camera, target = watching_camera()
    edit = rig(kind, camera, target)
    scene, first, objects = follow(20), session(), len(bpy.data.objects)
    for frame in (20, 4, 90, 28):
        scene.frame_set(frame)
        assert_sees(asset, camera)
    with monkeypatch.context() as patch:
        patch.delattr(inside.module("playback.timeline_samples"), "scene_copy")
        for frame in (10, 12):
            scene.frame_current = frame
            scene.frame_set(frame)
            assert_sees(asset, camera)
    assert session() is first and not [*first.diagnostics(asset.id_data.session_uid)]
    edit()
    scene.frame_set(12)
    assert_sees(asset, camera)
    assert (len(bpy.data.scenes), len(bpy.data.objects)) == (1, objects)


def test_the_graph_sees_a_driven_material_shape_key_and_lens():
    b = Builder(materials=[{"name": "Paint", "pbrMetallicRoughness": {}}])
    b.root["nodes"] = [{"mesh": scenes.quad(b, morphs=[(1.0, 0.0, 0.0)])}]
    b.root["meshes"][0]["primitives"][0]["material"] = 0
    scenes.watch(b, "/materials/0/pbrMetallicRoughness/roughnessFactor", "float", "rough")
    scenes.watch(b, "/nodes/0/weights/0", "float", "weight")
    asset, camera, _ = watching_camera(
        scenes.watch(b, f"{CAMERA}/perspective/yfov", "float", "fov")
    )
    nodes = bpy.data.materials["Paint"].node_tree.nodes
    roughness = next(e for e in nodes if e.type == "BSDF_PRINCIPLED").inputs["Roughness"]
    key = bpy.data.shape_keys[0].key_blocks[1]
    for curve in (roughness.driver_add("default_value"), key.driver_add("value")):
        curve.driver.expression = "frame / 100"
    camera.data.sensor_fit = "VERTICAL"
    camera.data.driver_add("lens").driver.expression = "20 + frame"
    scene = follow(20)
    for frame in (20, 4, 28):
        scene.frame_set(frame)
        seen = [asset.player.variables[name] for name in ("rough", "weight", "fov")]
        assert seen == pytest.approx([frame / 100, frame / 100, camera.data.angle_y])


@pytest.mark.parametrize("kind", ["TRACK_TO", "COPY_LOCATION", "CHILD_OF"])
def test_a_camera_on_a_path_follows_a_node_that_the_graph_moves(kind):
    moves = {PLACE: (1.0, 2.0, 3.0), "/nodes/0/rotation": (0.6, 0.0, 0.0, 0.8)}
    asset, camera, _ = watching_camera(scenes.set_on_start(scenes.named("A"), moves))
    on_a_path(camera)
    constraint = camera.constraints.new(kind)
    constraint.target = bpy.data.objects["A"]
    if kind == "COPY_LOCATION":
        constraint.use_offset, constraint.use_z = True, False
    bpy.context.view_layer.update()  # Child Of sets its inverse.
    scene = follow(20)
    for frame in (20, 4, 28):
        scene.frame_set(frame)
        assert_sees(asset, camera)


def test_a_render_sees_rigged_cameras_and_samples_nothing_between_its_frames(tmp_path):
    asset, camera, target = watching_camera()
    scene, seen, sampled = bpy.context.scene, {}, set()
    bpy.ops.object.camera_add()
    for frame, each, kind in ((1, camera, "driver"), (70, bpy.context.object, "path")):
        scene.timeline_markers.new("Cut", frame=frame).camera = each
        rig(kind, each, target)
    follow(1)
    scene.render.engine, scene.render.filepath = "CYCLES", str(tmp_path / "frame")
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.frame_end, scene.frame_step = 140, 70

    def note(*_):
        seen[scene.frame_current] = asset.player.variables["seen"]
        sampled.add(tuple(len(each.rows) for each in session().assets[0].samples.tables))

    bpy.app.handlers.render_post.append(note)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        bpy.app.handlers.render_post.remove(note)
    assert list(seen) == [0, 70, 140] and len(sampled) == 1
    for frame, position in seen.items():
        scene.frame_set(frame)
        x, y, z = scene.camera.matrix_world.translation
        assert position == pytest.approx((x, z, -y), abs=1e-4)


def test_a_constraint_that_keyframes_switch_on():
    asset, camera, target = watching_camera()
    constraint = camera.constraints.new("COPY_LOCATION")
    constraint.target = target
    for frame, constraint.enabled in ((0, False), (10, True), (20, False)):
        constraint.keyframe_insert("enabled", frame=frame)
    scene = follow()
    for frame in (15, 5, 25):
        scene.frame_set(frame)
        assert_sees(asset, camera)


def test_an_edit_of_the_sensor_reaches_the_graph():
    asset, camera, _ = watching_camera(
        scenes.watch(scenes.named("A"), f"{CAMERA}/perspective/yfov", "float", "fov")
    )
    camera.data.sensor_fit = "VERTICAL"
    scene = follow(5)
    camera.data.sensor_height = 50
    scene.frame_set(4)
    assert asset.player.variables["fov"] == pytest.approx(camera.data.angle_y)
