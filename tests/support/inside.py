"""Working the installed extension from inside Blender."""

import json
import tempfile
from importlib import import_module
from pathlib import Path

import bpy
import pytest

EXTENSION = "bl_ext.user_default.flowgraph"
needs_program = pytest.mark.skipif(
    not bpy.app.binary_path, reason="the bpy module has no command line"
)


def module(name):
    return import_module(f"{EXTENSION}.flowgraph_addon.{name}")


def reset():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def bring_in(source, **options):
    """Import a file or a Builder, and return the asset stored for it, if any."""
    before = set(bpy.data.collections)
    with tempfile.TemporaryDirectory() as folder:
        path = source if isinstance(source, Path) else source.save(Path(folder, "asset.glb"))
        assert bpy.ops.import_scene.gltf(filepath=str(path), **options) == {"FINISHED"}
    new = (each.flowgraph for each in bpy.data.collections if each not in before)
    return next((each for each in new if each.format), None)


def stored():
    return next(each.flowgraph for each in bpy.data.collections if each.flowgraph.format)


def load_take(scenario):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "take.json").write_text(json.dumps({"version": 1, **scenario}))
        assert bpy.ops.flowgraph.load_take(filepath=str(Path(folder, "take.json"))) == {"FINISHED"}


def follow(frame=None, fps=60):
    """Follow the timeline with one step a frame, and frame 0 as time zero."""
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_current = fps, 0, 0
    scene.flowgraph.follow_timeline = True
    if frame is not None:
        scene.frame_set(frame)
    return scene


def step(count=1):
    for _ in range(count):
        bpy.ops.flowgraph.step()


def codes(asset):
    return [
        each.code
        for each in module("playback.current_session").state.last.diagnostics(
            asset.id_data.session_uid
        )
    ]


def _numbers(value):
    if isinstance(value, bool | int | float | str):
        return [value]
    return [part for item in value for part in _numbers(item)]


def shader(node):
    """What a node computes, whatever its layout. Multiplying or mixing by one is left out."""
    inputs = [each for each in node.inputs if each.enabled]
    feeds = [
        shader(each.links[0].from_node)
        if each.is_linked
        else _numbers(getattr(each, "default_value", ()))
        for each in inputs
    ]
    if node.type == "MIX" and node.blend_type == "MULTIPLY" and feeds[2] == [1] * 4:
        return feeds[1]
    if node.type == "MIX" and node.blend_type == "MIX" and feeds[0] == [1]:
        return feeds[2]
    if node.type == "MATH" and node.operation == "MULTIPLY" and feeds[1] == [1]:
        return feeds[0]
    own = [node.outputs[0].default_value] if node.type == "VALUE" else []
    return [node.type, *own, *(part for feed in feeds for part in feed)]


def look(material):
    ends = (each for each in material.node_tree.nodes if each.type in ("OUTPUT_MATERIAL", "GROUP"))
    described = [part for end in sorted(ends, key=lambda each: each.type) for part in shader(end)]
    return [*described, *material.diffuse_color, material.use_raytrace_refraction]


def picture():
    """All that decides how the scene looks, by name."""
    depsgraph, seen = bpy.context.evaluated_depsgraph_get(), {}
    for each in bpy.context.scene.objects:
        if each.name.endswith(" Root"):
            continue
        seen[each.name, "hidden"] = [each.hide_render, not each.visible_get()]
        if not each.visible_get():
            continue
        posed = each.evaluated_get(depsgraph)
        seen[each.name] = _numbers(posed.matrix_world)
        if each.type == "MESH":
            seen[each.name, "shape"] = _numbers(
                posed.matrix_world @ v.co for v in posed.data.vertices[:40]
            )
            seen[each.name, "looks"] = [
                part for slot in each.material_slots for part in look(slot.material)
            ]
        elif each.type == "ARMATURE":
            seen[each.name, "pose"] = _numbers(
                posed.matrix_world @ bone.matrix for bone in posed.pose.bones
            )
        elif each.data:
            names = (
                "color",
                "energy",
                "spot_size",
                "spot_blend",
                "lens",
                "ortho_scale",
                "clip_start",
                "clip_end",
            )
            seen[each.name, "data"] = _numbers(getattr(posed.data, name, ()) for name in names)
    return seen


def assert_alike(actual, expected, tolerance=1e-4):
    assert actual.keys() == expected.keys()
    for key in expected:
        near = [
            each if isinstance(each, str | bool) else pytest.approx(each, abs=tolerance, rel=1e-5)
            for each in expected[key]
        ]
        assert actual[key] == near, key


def authored_values():
    """Every value that play can write, exactly, and whatever play leaves beside it."""
    values = {}

    def note(key, owner):
        for each in owner.bl_rna.properties:
            is_own = not each.is_readonly and each.type in ("FLOAT", "BOOLEAN")
            if is_own and not each.identifier.startswith(
                ("matrix", "dimensions", "tag", "use_extra", "use_nodes")
            ):
                values[key, each.identifier] = _numbers(getattr(owner, each.identifier))

    for name in ("objects", "materials", "lights", "cameras", "shape_keys"):
        for block in getattr(bpy.data, name):
            note((name, block.name), block)
            values[name, block.name, "record"] = getattr(block, "flowgraph_authored", "")
    for each in bpy.context.view_layer.objects:
        values[each.name, "eye"] = (each.hide_get(), each.select_get())
        for bone in each.pose.bones if each.pose else ():
            note((each.name, bone.name), bone)
    for keys in bpy.data.shape_keys:
        for key in keys.key_blocks:
            note((keys.name, key.name), key)
    values |= {(each.name, "look"): look(each) for each in bpy.data.materials if each.node_tree}
    return values
