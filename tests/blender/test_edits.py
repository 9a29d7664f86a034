"""What the user does to the scene reaches the graph, and picking follows the picture."""

import math
import random

import bpy
import pytest
from flowgraph_core import Builder, Typed
from mathutils import Vector
from support import inside, scenes
from support.inside import bring_in, follow, step

PLACE = "/nodes/0/translation"
CAMERA = "/extensions/KHR_interactivity/activeCamera"


def watcher(pointer=PLACE, type_="float3"):
    return scenes.watch(scenes.named("A"), pointer, type_)


def test_an_unedited_value_keeps_its_double():
    b = watcher()
    b.root["nodes"][0]["translation"] = [0.1, 16777217, 1e-300]
    asset = bring_in(b)
    follow()
    assert asset.player.variables["seen"] == (0.1, 16777217, 1e-300)


@pytest.mark.parametrize("begin", [follow, bpy.ops.flowgraph.play], ids=["timeline", "play"])
def test_edits_before_play_count(begin):
    transform = {"index": 0, "extensions": {"KHR_texture_transform": {}}}
    b = Builder(
        **scenes.TEXTURE, cameras=[{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}]
    )
    mesh = scenes.quad(
        b,
        {"name": "M", "pbrMetallicRoughness": {}, "emissiveTexture": transform},
        [(1.0, 0.0, 0.0)],
    )
    b.root["nodes"] = [{"name": "A", "mesh": mesh}, {"name": "C", "camera": 0}]
    expected = {
        PLACE: (1, 3, -2),
        "/nodes/0/weights/0": 0.5,
        "/nodes/0/extensions/KHR_node_visibility/visible": False,
        "/nodes/1/rotation": (0, math.sin(0.25), 0, math.cos(0.25)),
        "/nodes/1/scale": (1, 2, 3),
        "/cameras/0/perspective/yfov": 0.5,
        "/materials/0/pbrMetallicRoughness/baseColorFactor": (0.25, 0.5, 0.75, 1),
        "/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset": (0.25, -0.5),
    }
    for pointer, value in expected.items():
        type_ = f"float{len(value)}" if isinstance(value, tuple) else type(value).__name__
        scenes.watch(b, pointer, type_, name=pointer)
    asset = bring_in(b)
    a, camera, nodes = (
        bpy.data.objects["A"],
        bpy.data.objects["C"],
        bpy.data.materials["M"].node_tree.nodes,
    )
    a.location, a.hide_render, a.data.shape_keys.key_blocks[1].value = (1, 2, 3), True, 0.5
    camera.rotation_mode, camera.scale, camera.data.angle_y = "XYZ", (1, 2, 3), 0.5
    camera.rotation_euler.z = 0.5
    nodes["Principled BSDF"].inputs["Base Color"].default_value = (0.25, 0.5, 0.75, 1)
    nodes["Mapping"].inputs["Location"].default_value = (0.25, 0.5, 0)
    begin()
    for pointer, value in expected.items():
        assert asset.player.variables[pointer] == pytest.approx(value, abs=1e-6), pointer


def test_a_drag_during_play_is_seen_and_stays_after_stop():
    asset = bring_in(watcher("/nodes/0/globalMatrix", "float4x4"))
    step(2)
    for x in (1, 2):
        bpy.data.objects["A"].location.x = x
        step()
        assert asset.player.variables["seen"][12] == x
    bpy.ops.flowgraph.stop()
    assert bpy.data.objects["A"].location.x == 2


def test_a_drag_of_what_the_graph_moved_is_seen_and_undone_by_stop():
    asset = bring_in(scenes.set_on_start(watcher(), {PLACE: (5.0, 0.0, 0.0)}))
    step(2)
    bpy.data.objects["A"].location.x = 7
    step()
    assert asset.player.variables["seen"] == (7, 0, 0)
    bpy.ops.flowgraph.stop()
    assert bpy.data.objects["A"].location.x == 0


def slide(each, path="location", index=0, to=6.0):
    """Key a steady move from 0 at frame 0 to a value at frame 60."""
    for frame, value in ((0, 0.0), (60, to)):
        getattr(each, path)[index] = value
        each.keyframe_insert(path, index=index, frame=frame)
    for curve in inside.module("bindings.fcurves").action_curves(each.animation_data):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


def test_keyframes_that_the_graph_does_not_play_stand_still_in_play():
    asset, scene = bring_in(watcher()), bpy.context.scene
    scene.frame_start, scene.render.fps = 0, 60
    slide(bpy.data.objects["A"])
    scene.frame_set(10)
    step(21)
    assert asset.player.variables["seen"][0] == bpy.data.objects["A"].location.x == pytest.approx(1)


def test_keyframes_are_read_on_every_step_of_a_jump_and_again_when_they_change():
    b = scenes.named("A")
    total, x = b.variable("total", 0.0), b.math("extract3", b.pointer("get", PLACE, "float3"))["0"]
    b.node("event/onTick").to(b.set(total, b.math("add", b.get(total), x)))
    asset, scene = bring_in(b), follow()
    for to in (6.0, 12.0):
        slide(bpy.data.objects["A"], to=to)
        for frame in (40, 10):
            scene.frame_set(frame)
            assert asset.player.variables[total] == pytest.approx(sum(range(frame + 1)) * to / 60)
            assert bpy.data.objects["A"].location.x == pytest.approx(frame * to / 60)


def test_an_edit_while_following_the_timeline_counts_from_the_start():
    b = scenes.named("A")
    b.node("event/onStart").to(
        b.set(b.variable("first", (0.0,) * 3), b.pointer("get", PLACE, "float3"))
    )
    asset, scene = bring_in(b), follow(20)
    bpy.data.objects["A"].location.x = 4
    scene.frame_set(21)
    assert asset.player.variables["first"] == (4, 0, 0)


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


def test_an_edit_of_the_sensor_reaches_the_graph():
    asset, camera, _ = watching_camera(
        scenes.watch(scenes.named("A"), f"{CAMERA}/perspective/yfov", "float", "fov")
    )
    camera.data.sensor_fit = "VERTICAL"
    scene = follow(5)
    camera.data.sensor_height = 50
    scene.frame_set(4)
    assert asset.player.variables["fov"] == pytest.approx(camera.data.angle_y)


def on_a_path(camera, as_parent=False):
    bpy.ops.curve.primitive_bezier_circle_add(radius=4)
    path = bpy.context.object
    path.data.use_path = True
    for frame, path.data.eval_time in ((1, 0), (40, 70)):
        path.data.keyframe_insert("eval_time", frame=frame)
    if as_parent:
        camera.parent = path
    else:
        camera.constraints.new("FOLLOW_PATH").target = path
    return path


def push_down(each):
    """Move an object's Action to an NLA strip that plays it at half the speed."""
    data = each.animation_data
    data.nla_tracks.new().strips.new("Strip", 3, data.action).scale = 2
    data.action = None
    return data.nla_tracks[0].strips[0]


def rig(kind, moved, target):
    """Have something other than its keyframes move an object. Return an edit of that."""
    if kind in ("path", "path parent"):
        point = on_a_path(moved, kind == "path parent").data.splines[0].bezier_points[1]
        return lambda: setattr(point, "co", (0, 6, 2))
    if kind == "strip":
        slide(moved)
        strip = push_down(moved)
        return lambda: setattr(strip, "use_reverse", True)
    if kind == "driver":
        driver, bpy.context.scene["speed"] = moved.driver_add("location", 0).driver, 0.25
        source = driver.variables.new().targets[0]
        source.id_type, source.id, source.data_path = "SCENE", bpy.context.scene, '["speed"]'
        driver.expression = "frame * var"
        return lambda: setattr(driver, "expression", "frame * var + 1")
    slide(target)
    if kind == "bone parent":
        bpy.ops.object.armature_add()
        moved.parent, moved.parent_type, moved.parent_bone = bpy.context.object, "BONE", "Bone"
        moved.parent.pose.bones[0].constraints.new("COPY_LOCATION").target = target
    else:
        moved.constraints.new(kind).target = target
    return lambda: setattr(target, "delta_location", (0, 0, 3))


def session():
    return inside.module("playback.current_session").state.session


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


@pytest.mark.parametrize("kind", ["strip", "driver"])
def test_the_graph_sees_drivers_and_strips(kind, tmp_path):
    asset, each = bring_in(watcher()), bpy.data.objects["A"]
    edit = rig(kind, each, None)
    scene, seen = follow(20), set()
    for change in (lambda: bpy.ops.wm.save_mainfile(filepath=str(tmp_path / "a.blend")), edit):
        change()
        for frame in (20, 4, 28):
            scene.frame_set(frame)
            x, y, z = each.location
            assert asset.player.variables["seen"] == pytest.approx((x, z, -y), abs=1e-4)
            seen.add(x)
    assert len(seen) > 3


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


def test_moving_the_whole_asset():
    bring_in(scenes.set_on_start(scenes.named("A"), {PLACE: (1.0, 0.0, 0.0)}))
    bpy.ops.transform.translate(value=(0, 0, 10))
    follow(1)
    assert bpy.data.objects["A"].matrix_world.translation[:] == (1, 0, 10)


def pick(x=0.0, flag="selectable"):
    """The asset and node that a ray along glTF's -Z meets."""
    picking, actors = (
        inside.module("playback.picking"),
        inside.module("playback.current_session").state.session.assets,
    )
    ray = picking.Ray(Vector((x, -50, 0.1)), Vector((0, 1, 0)))
    hit = picking.first(picking.cast(actors, bpy.context.evaluated_depsgraph_get(), ray), flag)
    return hit and next((running.name, node) for running, node in hit.nodes.items())


def test_picking_passes_unselectable_nodes_and_hits_invisible_ones():
    b = scenes.named("Mist", "Glass", "Wall")
    b.add("nodes", {"name": "Weather", "children": [0]})
    for index, node in enumerate(b.root["nodes"][:3]):
        node["translation"] = [0, 0, -index]
    scenes.put(b.root, "/nodes/3/extensions/KHR_node_selectability/selectable", False)
    scenes.put(b.root, "/nodes/1/extensions/KHR_node_visibility/visible", False)
    b.node("event/onStart")
    asset = bring_in(b)
    step()
    assert (pick(), pick(flag="hoverable"), pick(x=9)) == (("asset", 1), ("asset", 0), None)
    asset.player.set("/nodes/1/translation", (9, 0, 0))
    step()
    assert (pick(), pick(x=9)) == (("asset", 2), ("asset", 1))
    asset.player.set("/nodes/2/scale", (0, 0, 0))
    step()
    assert pick() is None


def test_picking_follows_skins_and_morphs():
    b = Builder(skins=[{"joints": [1]}])
    joints, weights = b.accessor([(0, 0, 0, 0)] * 4, "B"), b.accessor([(1.0, 0.0, 0.0, 0.0)] * 4)
    mesh = scenes.quad(b, morphs=[(10.0, 0.0, 0.0)], JOINTS_0=joints, WEIGHTS_0=weights)
    b.root["nodes"] = [{"mesh": mesh, "skin": 0}, {"name": "Joint"}]
    bring_in(
        scenes.set_on_start(
            b, {"/nodes/0/weights/0": 1.0, "/nodes/1/translation": (20.0, 0.0, 0.0)}
        )
    )
    step()
    assert [pick(x) for x in (0, 10, 20, 30)] == [None, None, None, ("asset", 0)]


def test_two_imports_have_their_own_picks():
    for _ in range(2):
        bring_in(watcher())
    bpy.data.objects["asset.001 Root"].location.x = 5
    step()
    assert (pick(0), pick(5)) == (("asset", 0), ("asset.001", 0))


@pytest.mark.parametrize("on_timeline", [False, True])
def test_assets_exchange_events_except_those_with_an_underscore(on_timeline):
    speaker, listener = scenes.named("A"), scenes.named("B")
    tick = speaker.node("event/onTick")
    sends = [
        speaker.node("event/send", {"event": speaker.event(id_, t=0.0)}, t=tick["timeSinceStart"])
        for id_ in ("time", "_own", "other")
    ]
    tick.to(*sends)
    for id_ in ("time", "_own"):
        receive = listener.node("event/receive", {"event": listener.event(id_, t=0.0, extra=1)})
        receive.to(listener.set(listener.variable(id_, -1.0), receive["t"]))
    assets = bring_in(speaker), bring_in(listener)
    if on_timeline:
        scene = follow()
        for frame in [*random.Random(0).sample(range(90), 8), 31]:
            scene.frame_set(frame)
    else:
        step(32)
    assert list(assets[1].player.variables) == [0.5, -1]


@pytest.mark.parametrize("on_timeline", [False, True])
def test_the_graph_can_put_back_what_the_user_has_dragged(on_timeline):
    b = scenes.named("A")
    home = scenes.write(b, PLACE, (0.0, 0.0, 0.0))
    b.node("event/onStart").to(b.node("flow/setDelay", duration=0.1).to(done=home))
    bring_in(b)
    follow(1) if on_timeline else step()
    bpy.data.objects["A"].location.x = 3
    follow(9) if on_timeline else step(9)
    assert bpy.data.objects["A"].location.x == 0
    bpy.ops.flowgraph.stop() if not on_timeline else bpy.context.scene.frame_set(0)
    assert bpy.data.objects["A"].location.x == 3


@pytest.mark.parametrize("as_strip", [False, True])
def test_keyframes_win_on_the_timeline_and_that_is_reported(as_strip):
    values = {PLACE: (9.0, 0.0, 0.0), "/nodes/0/scale": (2.0, 2.0, 2.0)}
    asset, each = bring_in(scenes.set_on_start(scenes.named("A"), values)), bpy.data.objects["A"]
    slide(each)
    if as_strip:
        each.animation_data.nla_tracks.new().strips.new("Slide", 0, each.animation_data.action)
        each.animation_data.action = None
    follow(30)
    assert (each.location.x, each.scale.x, inside.codes(asset)) == (3, 2, ["keyframed"])


def test_a_reference_keeps_its_identity_in_another_asset():
    owner, echo = scenes.named("A"), scenes.named("B")
    events = [
        [{"event": b.event(id_, ref=Typed("ref"))} for id_ in ("out", "back")]
        for b in (owner, echo)
    ]
    owner.node("event/onStart").to(owner.node("event/send", events[0][0], ref="/nodes/0"))
    for b, heard in ((owner, events[0][1]), (echo, events[1][0])):
        receive = b.node("event/receive", heard)
        is_mine = b.node("ref/eq", a=receive["ref"], b="/nodes/0")
        receive.to(note := b.set(b.variable("is mine", b is echo), is_mine))
    note.to(echo.node("event/send", events[1][1], ref=receive["ref"]))
    assets = bring_in(owner), bring_in(echo)
    step(5)
    assert [asset.player.variables["is mine"] for asset in assets] == [True, False]
