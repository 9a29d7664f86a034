"""What the user edits while Play shows a copy of their data is not lost."""

import bpy
import pytest
from support import takes
from support.authoring import ops
from support.fidelity import building, modifiers
from support.fidelity.building import paint, pyramid, select
from support.inside import module, step


def shader(material):
    return material.node_tree.nodes["Principled BSDF"]


def begin(active, on_timeline=False):
    if on_timeline:
        bpy.context.scene.flowgraph.follow_timeline = True
    else:
        step()
    select(active)
    bpy.context.view_layer.update()


@pytest.fixture
def tinted():
    made = pyramid("Tile", paint("texture"))
    pyramid("Other", made.active_material, location=(5, 0, 0))
    takes.on_click(made, "setColour", {"colour": (0, 1, 0, 1)})
    return made


@pytest.mark.parametrize("end", ["stop", "save", "timeline"])
def test_a_value_goes_to_the_original(end, tinted, tmp_path):
    original = tinted.active_material
    nodes = len(original.node_tree.nodes)
    begin(tinted, on_timeline=end == "timeline")
    assert tinted.active_material != original
    if end != "timeline":
        takes.click()
        step()
    shader(tinted.active_material).inputs["Roughness"].default_value = 0.125
    tinted.active_material.use_backface_culling = True
    if end == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        assert shader(tinted.active_material).inputs["Roughness"].default_value == 0.125
    bpy.context.scene.flowgraph.follow_timeline = False
    if end != "timeline":
        ops.stop()
    assert list(bpy.data.materials) == [original] and len(original.node_tree.nodes) == nodes
    assert shader(original).inputs["Roughness"].default_value == 0.125
    assert original.use_backface_culling


def test_what_the_graph_has_changed_is_no_edit():
    made = pyramid("Tile", original := paint())
    pyramid("Other", original, location=(5, 0, 0))
    takes.on_click(made, "setColour", {"colour": (0, 1, 0, 1)})
    colour = building.base_colour(original).default_value[:]
    begin(made)
    takes.click()
    step()
    ops.stop()
    assert list(bpy.data.materials) == [original]
    assert building.base_colour(original).default_value[:] == colour


def test_a_copy_with_new_nodes_is_kept(tinted, capfd):
    original = tinted.active_material
    begin(tinted)
    tinted.active_material.node_tree.nodes.new("ShaderNodeTexNoise")
    ops.stop()
    kept = bpy.data.materials["Paint (edited in Play)"]
    assert kept.use_fake_user and "Noise Texture" in kept.node_tree.nodes
    assert tinted.active_material == original and kept.name in capfd.readouterr().out


def test_a_value_in_a_held_geometry_node_group_goes_to_the_original():
    owner, source = pyramid("Owner"), pyramid("Source", location=(3, 0, 0))
    modifiers.nodes_by_group(owner, source)
    takes.on_click(source, "moveBy", {"offset": (0, 1, 1)})

    def offset():
        group = owner.modifiers[0].node_group.nodes["Group"].node_tree
        return group.nodes["Set Position"].inputs["Offset"]

    begin(owner)
    offset().default_value = (1, 2, 3)
    ops.stop()
    assert offset().default_value[:] == (1, 2, 3) and not owner.modifiers[0].node_group.keys()


def test_editing_a_copied_mesh_ends_play_and_goes_on_with_the_original():
    face = pyramid("Face")
    building.keyframes(building.add_shape_keys(face)[0], "value", 1.0)
    building.new_object("Twin", mesh := face.data, location=(5, 0, 0))
    takes.on_click(face, "setShapeKey", {"value": 1.0}, name="Frown")
    begin(face)
    assert face.data != mesh
    bpy.ops.object.mode_set(mode="EDIT")
    module("playback.handlers").edit_the_original()  # In a window, a timer calls this.
    assert (face.data, face.mode, takes.session()) == (mesh, "EDIT", None)
    bpy.ops.object.mode_set(mode="OBJECT")


def move_a_stop(tree):
    tree.nodes["Color Ramp"].color_ramp.elements[0].position = 0.25


def add_a_stop(tree):
    tree.nodes["Color Ramp"].color_ramp.elements.new(1.0)


def bend_a_curve(tree):
    tree.nodes["RGB Curves"].mapping.curves[3].points[0].location = (0, 0.5)


def add_a_keyframe(tree):
    tree.nodes["Principled BSDF"].inputs["Roughness"].keyframe_insert("default_value")


def add_a_driver(tree):
    tree.nodes["Principled BSDF"].inputs["Roughness"].driver_add("default_value")


def mute_a_link(tree):
    tree.links[0].is_muted = True


@pytest.mark.parametrize(
    "edit", [None, move_a_stop, add_a_stop, bend_a_curve, add_a_keyframe, add_a_driver, mute_a_link]
)
def test_a_copy_is_kept_after_an_edit_that_is_more_than_a_value(edit, tinted):
    for kind in ("ShaderNodeValToRGB", "ShaderNodeRGBCurve"):
        tinted.active_material.node_tree.nodes.new(kind)
    begin(tinted)
    if edit:
        edit(tinted.active_material.node_tree)
    ops.stop()
    assert ("Paint (edited in Play)" in bpy.data.materials) == bool(edit)


def test_what_keyframes_have_changed_is_no_edit(tinted):
    original = tinted.active_material
    roughness = shader(original).inputs["Roughness"]
    for frame in (1, 11):
        roughness.default_value = frame / 20
        roughness.keyframe_insert("default_value", frame=frame)
    bpy.context.scene.frame_set(1)
    begin(tinted, on_timeline=True)
    assert tinted.active_material != original
    bpy.context.scene.frame_set(6)
    bpy.context.scene.flowgraph.follow_timeline = False
    assert list(bpy.data.materials) == [original]


def test_an_edit_through_a_pinned_editor_goes_to_the_original(tinted):
    areas = bpy.context.window_manager.windows[0].screen.areas
    space = next(each.spaces.active for each in areas if each.type == "PROPERTIES")
    space.use_pin_id, space.pin_id = True, tinted
    select(other := bpy.data.objects["Other"])
    begin(other)
    shader(tinted.active_material).inputs["Roughness"].default_value = 0.125
    ops.stop()
    assert shader(other.active_material).inputs["Roughness"].default_value == 0.125
