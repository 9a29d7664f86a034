"""An operator that would make a played pose permanent works on the scene as authored."""

import pytest

SCENE = """
    bpy.ops.mesh.primitive_cube_add(location=(2, 0, 0), rotation=(0.3, 0, 0))
    bpy.ops.flowgraph.add_behaviour(kind="SPIN")
    wheel = bpy.context.object
    for vertex in wheel.data.vertices:
        vertex.co.x += 3
    bpy.ops.mesh.primitive_cone_add(location=(0, 4, 0))
    cone = bpy.context.object
    cone.parent = wheel
    bpy.ops.object.empty_add(location=(0, 0, 5))
    bpy.context.object.name = "Post"
    None
"""
INSTANCE = """
    kit = bpy.data.collections.new("Kit")
    for each in (wheel, cone):
        bpy.context.scene.collection.objects.unlink(each)
        kit.objects.link(each)
    bpy.ops.object.collection_instance_add(collection="Kit", location=(0, 0, 0))
"""
TRANSFORMS = "[(e.name, e.location[:], e.parent and e.parent.name) for e in bpy.data.objects]"
VERTICES = """
    graph = bpy.context.evaluated_depsgraph_get()
    shown = (each for each in graph.object_instances if each.object.type == "MESH")
    points = [e.matrix_world @ v.co for e in shown for v in e.object.data.vertices]
    sorted([round(x, 3) + 0 for x in each] for each in points)
"""


def test_tweak_mode_that_is_left_during_play_stays_off(window):
    window("bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)")
    window("""
        bpy.ops.mesh.primitive_cube_add()
        for frame in (1, 9):
            bpy.context.object.keyframe_insert("location", frame=frame)
        bpy.ops.flowgraph.add_behaviour(kind="LOOP")
        data = bpy.context.object.animation_data
        data.nla_tracks.active = track = data.nla_tracks.new()
        track.strips.new("Strip", 1, data.action)
        area = next(each for each in bpy.context.screen.areas if each.type == "DOPESHEET_EDITOR")
        area.type = "NLA_EDITOR"
        None
    """)
    window.settle()
    assert window("""
        def in_editor(operator, **settings):
            with bpy.context.temp_override(area=area, region=area.regions[-1]):
                operator(**settings)
        in_editor(bpy.ops.nla.select_leftright, mode="RIGHT")
        data.nla_tracks[0].strips[0].select = True
        in_editor(bpy.ops.nla.tweakmode_enter)
        data.use_tweak_mode and bpy.context.scene.is_nla_tweakmode
    """)
    assert not window("""
        bpy.ops.flowgraph.step()
        in_editor(bpy.ops.nla.tweakmode_exit)
        bpy.ops.flowgraph.stop()
        data.use_tweak_mode
    """)


@pytest.mark.parametrize(
    ("names", "operator", "settings", "is_timeline"),
    [
        (["Cube"], "transform_apply", {}, False),
        (["Cube"], "transform_apply", {}, True),
        (["Cube"], "origin_set", {"type": "ORIGIN_GEOMETRY"}, False),
        (["Cone"], "parent_clear", {"type": "CLEAR_KEEP_TRANSFORM"}, False),
        (["Cone", "Post"], "parent_set", {"keep_transform": True}, False),
        (["Kit"], "duplicates_make_real", {}, False),
    ],
)
def test_the_scene_looks_as_before(window, names, operator, settings, is_timeline):
    window("bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)")
    window(SCENE)
    if "Kit" in names:
        window(INSTANCE)
    before = window(VERTICES)
    window(f"""
        bpy.ops.object.select_all(action="DESELECT")
        for name in {names}:
            bpy.context.view_layer.objects.active = bpy.data.objects[name]
            bpy.data.objects[name].select_set(True)
        settings = bpy.context.scene.flowgraph
        settings.follow_timeline = {is_timeline}
        for frame in range(30):
            bpy.context.scene.frame_set(frame) if {is_timeline} else bpy.ops.flowgraph.step()
        bpy.ops.ed.undo_push()
    """)
    window.settle()
    played = window(VERTICES)
    assert played != before
    window(f"bpy.ops.object.{operator}('EXEC_DEFAULT', True, **{settings})")
    window.settle()
    assert window("addon('playback.current_session').state.session is not None")
    done = window(TRANSFORMS)
    window("bpy.ops.ed.undo_redo('EXEC_DEFAULT', True)")  # As Adjust Last Operation does.
    window.settle()
    for step in ("undo", "redo"):
        window(f"bpy.ops.ed.{step}()")
        window.settle()
    assert window(TRANSFORMS) == done
    if is_timeline:
        window("setattr(bpy.context.scene.flowgraph, 'follow_timeline', False)")
    else:
        window("bpy.ops.flowgraph.stop()")
    assert window(VERTICES) == before
    assert window("[e.name for e in bpy.context.scene.objects if e.is_instancer]") == []
