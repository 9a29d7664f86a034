"""An Action ends in Play and in the file as on the timeline, whatever it reaches."""

from itertools import product

import bpy
import pytest
from support.fidelity import building, judge
from support.fidelity.building import add_shape_keys, assign, behave, keyframes, paint, pyramid
from support.fidelity.pictures import assert_same, difference, timeline_picture
from support.inside import step
from support.takes import session

BUTTON, HIDING = (40, 0, 0), ("hide_render", "hide_viewport")
ASIDE = {"location": (0, 5, 1), "rotation_euler": (0.2, 0.3, 0.1)}


def mover():
    made = pyramid("Mover")
    keyframes(made, "location", (3, 1, 2))
    keyframes(made, "rotation_euler", (0.5, 1, 2))
    return made


def control(holder, path, expression, *index):
    """Return an object whose Action takes a custom property to 1, which drives another property."""
    if (made := bpy.data.objects.get("Control")) is None:
        made = building.new_object("Control")
        for frame, value in ((25, 1.0), (1, 0.0)):
            made["open"] = value
            made.keyframe_insert('["open"]', frame=frame)
    driver = holder.driver_add(path, *index).driver
    assign(driver.variables.new().targets[0], id=made, data_path='["open"]')
    driver.expression = expression
    return made


def along_a_path():
    curve = assign(bpy.data.curves.new("Path", "CURVE"), dimensions="3D", use_path=True)
    (points := curve.splines.new("POLY").points).add(2)
    points.foreach_set("co", (0, 0, 0, 1, 3, 0, 1, 1, 3, 4, 2, 1))
    keyframes(curve, "eval_time", 80.0)
    return pyramid("Train", parent=building.new_object("Path", curve)).parent


def constraint_influence():
    made = pyramid("Part")
    copying = made.constraints.new("COPY_TRANSFORMS")
    keyframes(assign(copying, target=pyramid("Goal", **ASIDE), influence=0.0), "influence", 1.0)
    return made


def driven_shape_key():
    return control(add_shape_keys(pyramid("Face"))[0], "value", "var")


def driven_hiding(expression="var > 0.5"):
    made = pyramid("Lid")
    control(made, "hide_viewport", expression)
    return control(made, "hide_render", expression)


def driven_showing():
    return driven_hiding("var < 0.5")


def keyed_showing():
    made = mover()
    for frame, is_hidden in ((1, True), (20, False)):
        for name in HIDING:
            setattr(made, name, is_hidden)
            made.keyframe_insert(name, frame=frame)
    return made


def shape_key_in_a_vertex_group():
    made = pyramid("Face")
    smile, _ = add_shape_keys(made)
    made.vertex_groups.new(name="Left").add([4], 0.5, "REPLACE")
    keyframes(assign(smile, vertex_group="Left"), "value", 1.0)
    return made


def shape_key_relative_to_another():
    smile, frown = add_shape_keys(made := pyramid("Face"))
    keyframes(assign(frown, relative_key=smile), "value", 1.0)
    return made


def keyed_material():
    made = pyramid("Part", paint())
    keyframes(
        made.active_material.node_tree.nodes["Principled BSDF"].inputs[0],
        "default_value",
        (1, 0, 0, 1),
    )
    return made


def cutter_that_moves_along():
    made = mover()
    made.modifiers.new("Mirror", "MIRROR").mirror_object = building.new_object(
        "Plane", parent=made, **ASIDE
    )
    return made


def manual_frame_range():
    keyframes(made := pyramid("Mover"), "location", (3, 1, 2), (-9, 50))
    assign(made.animation_data.action, use_frame_range=True, frame_start=1, frame_end=25)
    return made


def stretching_above_a_bone_that_keeps_its_scale():
    armature, _ = building.rig("Rig")
    bones = armature.pose.bones
    assign(bones["Knee"].constraints.new("STRETCH_TO"), target=armature, subtarget="Goal")
    armature.data.bones["Foot"].inherit_scale = "NONE"
    keyframes(bones["Goal"], "location", (1, 0.5, 1))
    return armature


def aligned_scale():
    armature, _ = building.rig("Rig")
    keyframes(armature.pose.bones["Knee"], "scale", (1, 2, 0.5))
    armature.data.bones["Foot"].inherit_scale = "ALIGNED"
    pyramid("Shoe", parent=armature, parent_type="BONE", parent_bone="Foot")
    return armature


def spline_ik():
    armature, _ = building.rig("Rig")
    path = building.pipe("Path", scale=(2, 2, 2))
    path.data.bevel_depth = 0
    assign(armature.pose.bones["Foot"].constraints.new("SPLINE_IK"), target=path, chain_count=3)
    keyframes(path, "location", (1, 0, 0))
    return path


def tracking_below_a_stretched_parent():
    made, base = mover(), pyramid("Base", scale=(1, 2, 0.5), **ASIDE)
    turret = pyramid("Turret", parent=base, location=(2, 0, 0), delta_location=(0, 1, 0))
    turret.constraints.new("DAMPED_TRACK").target = made
    pyramid("Barrel", parent=turret, location=(0, 2, 0))
    return made


def compared(played, folder):
    behave("PLAY", pyramid("Button", location=BUTTON), played)
    bpy.context.scene.frame_set(1)
    end = timeline_picture(25)
    gestures, options = [judge.click(*BUTTON[:2])], building.export_options()
    file, pictures = judge.compare(folder / "out.glb", gestures, **options)
    return file, pictures, end


@pytest.mark.parametrize(
    "build",
    [
        *(along_a_path, constraint_influence, driven_shape_key, keyed_material),
        *(driven_hiding, driven_showing, keyed_showing, cutter_that_moves_along),
        *(shape_key_in_a_vertex_group, shape_key_relative_to_another, manual_frame_range),
        *(stretching_above_a_bone_that_keeps_its_scale, aligned_scale, spline_ik),
        tracking_below_a_stretched_parent,
    ],
)
def test_an_action_ends_as_on_the_timeline(build, tmp_path):
    file, (first, last), end = compared(build(), tmp_path)
    assert_same(end, last, "the timeline and Play")
    assert difference(first, last)
    assert {each["name"] for each in file.root["meshes"]} <= set(bpy.data.meshes.keys())
    step()
    assert not session().assets[0].program.followers.unfollowed


def test_shear_that_a_file_cannot_have_is_named():
    keyframes(made := pyramid("Mover"), "scale", (2, 1, 1))
    pyramid("Knob", **ASIDE).constraints.new("CHILD_OF").target = made
    behave("PLAY", made)
    step()
    (warning,) = session().assets[0].program.warnings
    assert "A constraint shears Knob" in warning.message


@pytest.mark.parametrize(
    "keyed", ["a modifier", "absolute shape keys", "the Mute setting", "the shape"]
)
def test_curves_that_a_file_cannot_have_are_named(keyed, tmp_path):
    smile, _ = add_shape_keys(made := mover())
    if keyed == "a modifier":
        keyframes(made.modifiers.new("Shell", "SOLIDIFY"), "thickness", 1.0)
    elif keyed == "the Mute setting":
        keyframes(smile, "mute", True)
    elif keyed == "the shape":
        keyframes(made.data.vertices[0], "co", (0, 0, 3))
    else:
        keyframes(assign(made.data.shape_keys, use_relative=False), "eval_time", 10.0)
    behave("PLAY", made)
    step()
    (warning,) = session().assets[0].program.warnings
    assert f"animates {keyed} of" in warning.message


def growing(holder):
    holder.scale = (0, 0, 0)
    keyframes(holder, "scale", (1, 1, 1))
    return holder.id_data


def parent_of_a_mesh():
    return growing(pyramid("Child", parent=pyramid("Parent"), **ASIDE).parent)


def armature_of_a_skin():
    armature, skin = building.rig("Rig")
    skin.location.x = 2
    return growing(armature)


def bone_of_a_child():
    armature, _ = building.rig("Rig")
    pyramid("Child", parent=armature, parent_type="BONE", parent_bone="Knee", **ASIDE)
    return growing(armature.pose.bones["Knee"])


def instancer():
    return growing(building.instance(building.gather("Kit", [pyramid("Part", **ASIDE)])))


@pytest.mark.parametrize(
    ("build", "is_imported"),
    [
        *product([parent_of_a_mesh, bone_of_a_child, instancer], [False, True]),
        (armature_of_a_skin, False),  # Blender's importer divides by an armature's scale.
    ],
)
def test_what_grows_from_nothing_keeps_its_parts_in_place(build, is_imported, glb):
    behave("PLAY", pyramid("Button", location=BUTTON), build())
    end = timeline_picture(25)
    bpy.context.scene.frame_set(1)
    if is_imported:
        building.reimport(glb)
    _, pictures = judge.compare(glb, [judge.click(*BUTTON[:2])], **building.export_options())
    assert_same(end, pictures[-1], "the timeline and Play")
