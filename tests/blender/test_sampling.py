"""Sampled Actions have Blender's poses, and are sampled again after just the edits that matter."""

from importlib import import_module
from random import Random

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from support.fidelity import building as make
from support.fidelity.building import assign
from support.inside import EXTENSION, module

fcurves, coordinates = module("bindings.fcurves"), module("scene_map.coordinates")
MODES = ("QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
INTERPOLATIONS = ("LINEAR", "BEZIER", "CONSTANT", "BACK", "ELASTIC")


def built():
    program, scene = module("compiling.program"), bpy.context.scene
    bpy.context.view_layer.update()
    return program.build_program(program.ProgramSource(scene), scene)


def curves_of(armature):
    return fcurves.all_curves(armature.animation_data.action)


def animated_rig(random, has_ik, frames=(1, 4, 9)):
    armature, _ = make.rig("Rig")
    for holder in (armature, *armature.pose.bones):
        holder.rotation_mode = mode = random.choice(MODES)
        size = random.choice([1, 1, -1])
        for frame in frames:
            holder.scale = [size * random.uniform(0.5, 2)] * 3
            for name in ("location", coordinates.rotation_attribute(mode)):
                setattr(holder, name, [random.uniform(-1, 1) for _ in getattr(holder, name)])
                holder.keyframe_insert(name, frame=frame, group=holder.name)
    if has_ik:
        make.reach_for_goal(armature)
    make.behave("PLAY", armature)
    return armature


@pytest.mark.parametrize("has_ik", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_each_frame_has_the_pose_that_blender_gives(seed, has_ik, monkeypatch):
    if seed % 2:  # As in a large rig.
        monkeypatch.setattr(import_module(f"{EXTENSION}.core.scene.animation"), "BATCH", 2)
    random, scene = Random(seed), bpy.context.scene
    armature = animated_rig(random, has_ik, range(1, 10) if seed % 4 == 0 else (1, 4.5, 9))
    for curve in curves_of(armature):
        curve.mute = random.random() < 0.1
        for point in curve.keyframe_points:
            point.interpolation = random.choice(INTERPOLATIONS)
    program = built()
    model, slots = program.model, list(program.model.initial)
    for frame in range(1, 10):
        scene.frame_set(frame)
        model.animations["/animations/0"].apply(min((frame - 1) / 24 + 1e-7, 1 / 3), slots)
        for place, node in program.scene_map.places.items():
            if place.bone:
                world = Matrix(np.reshape(model.matrices.world(node, slots), (4, 4)).T.tolist())
                found = coordinates.Y_UP_TO_Z_UP @ world
                wanted = armature.matrix_world @ armature.pose.bones[place.bone].matrix
                assert np.allclose(found, wanted, atol=2e-3), (frame, place.bone)


def eased(armature, **settings):
    for curve in curves_of(armature):
        assign(curve.keyframe_points[0], **settings)


def move_rest(armature):
    with make.edit_bones(armature) as bones:
        bones["Knee"].tail.x += 0.3


EDITS = [
    lambda rig: setattr(curves_of(rig)[0].keyframe_points[1].co, "y", 3),
    lambda rig: eased(rig, handle_right_type="FREE", handle_right=(2, 2)),
    lambda rig: eased(rig, interpolation="BACK"),
    lambda rig: eased(rig, back=4),
    lambda rig: eased(rig, easing="EASE_IN"),
    lambda rig: assign(curves_of(rig)[1], mute=True),
    lambda rig: setattr(rig.location, "y", 7),
    lambda rig: curves_of(rig)[2].modifiers.new("NOISE"),
    lambda rig: assign(curves_of(rig)[2].modifiers[0], strength=3),
    lambda rig: assign(rig, delta_location=(1, 2, 3)),
    lambda rig: assign(rig.pose.bones["Knee"], scale=(3, 3, 3)),
    lambda rig: assign(curves_of(rig)[-1].group, mute=True),
    lambda _: assign(bpy.context.scene.render, fps=30),
    move_rest,
]


def follow_by_envelopes(rig):
    held = make.pyramid("Held", location=(0, 0, 1))
    constraint = assign(held.constraints.new("ARMATURE"), use_bone_envelopes=True)
    for bone in rig.data.bones:
        assign(constraint.targets.new(), target=rig, subtarget=bone.name)
        bone.envelope_distance = 20


IK_EDITS = [
    follow_by_envelopes,
    lambda rig: assign(rig.data.bones["Knee"], envelope_distance=0, head_radius=0, tail_radius=0),
]


@pytest.mark.parametrize("has_ik", [False, True])
def test_no_edit_leaves_stale_samples(has_ik):
    armature, before = animated_rig(Random(1), has_ik), None
    for number, edit in enumerate([lambda _: None, *EDITS, *(IK_EDITS if has_ik else ())]):
        edit(armature)
        cached = built().text
        module("file_state").discard(module("compiling.sample_cache").KeptSamples)
        assert (cached == built().text, cached != before) == (True, True), number
        before = cached


@pytest.fixture
def sampled_counts(monkeypatch):
    """The number of frames in each sampling of poses."""
    sampling, counts = module("compiling.sampling"), []
    recorder = sampling.PoseRecorder
    monkeypatch.setattr(sampling, "PoseRecorder", lambda *a: counts.append(a[-1]) or recorder(*a))
    return counts


def test_an_edit_of_the_itasc_solver_samples_again(sampled_counts):
    """That solver's last digits differ from run to run, so its samples cannot be compared."""
    pose = animated_rig(Random(1), has_ik=True).pose

    def is_sampled_again():
        sampled_counts.clear()
        built()
        return max(sampled_counts, default=0) > 1

    assert is_sampled_again()
    pose.ik_solver = "ITASC"
    assert is_sampled_again()
    pose.ik_param.solver = "DLS"
    assert is_sampled_again()
    assert not is_sampled_again()


@pytest.mark.parametrize("has_ik", [False, True])
def test_unrelated_edits_sample_nothing_again(has_ik, monkeypatch, sampled_counts):
    animated_rig(Random(2), has_ik)
    first = built()
    monkeypatch.delattr(module("compiling.curve_keys").CurveArrays, "values_at")
    sampled_counts.clear()
    bpy.context.scene.frame_set(6)
    make.behave("SPIN", make.pyramid("Another"))
    assert len(built().model.nodes) > len(first.model.nodes)
    assert set(sampled_counts) <= {1}, "only the pose at the new frame is evaluated"


@pytest.mark.parametrize("has_ik", [False, True])
def test_a_channel_that_stands_still_has_two_keys_at_most(has_ik):
    armature, _ = make.rig("Rig")
    with make.edit_bones(armature) as bones:
        for each in bones:
            each.transform(Matrix.Translation((60, 0, 0)))
    for bone in armature.pose.bones:
        make.keyframes(bone, "location", (0, 0, 0))
        make.keyframes(bone, "scale", (1, 1, 1))
        make.keyframes(bone, "rotation_quaternion", (0.8, 0.6, 0, 0))
    if has_ik:
        make.reach_for_goal(armature)
    make.behave("PLAY", armature)
    tracks = built().model.animations["/animations/0"].tracks
    long = [each for times, channels in tracks if len(times) > 2 for each in channels]
    assert long and all(each.target.is_rotation for each in long)


def test_progress_rises_through_nested_loops(monkeypatch):
    progress, shown = module("compiling.progress"), []
    monkeypatch.setattr(progress, "INTERVAL", -1)
    monkeypatch.setattr(progress.Progress, "_show", lambda self: shown.append(self._start))
    with progress.Progress() as work:
        for count in work.over([2, 1]):
            list(work.over(range(count)))
    assert shown == [0, 0, 0.25, 0.5, 0.5]


def test_the_stock_exporter_samples_only_the_actions_that_no_graph_plays(tmp_path, monkeypatch):
    animated_rig(Random(3), has_ik=False).animation_data.action.copy().name = "Spare"
    options, sampled = module("exporting.options"), []
    monkeypatch.setattr(options, "without_played", lambda found, *_: sampled.extend(found) or found)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "rig.glb"))
    assert [each.name for each in sampled] == ["Spare"]
