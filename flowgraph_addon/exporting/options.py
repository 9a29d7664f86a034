"""How the exporter's options and the programs of a scene bear on each other."""

from typing import Any

import bpy
from bpy.types import Object, Scene

from ...core import FlowgraphError
from ...core.authoring.model import Instance
from ...core.diagnostics import error
from ...core.values import Vector
from ...core.view.names import Names
from ..compiling.lost_targets import UNBOUND
from ..compiling.program_sources import ProgramSource, sources_in, uses_in
from ..scene_map.model import Role
from .exported_scene import ExportedScene
from .program_export import ProgramExport
from .stock import Settings, StockTree, warn

PARTIAL = ("gltf_selected", "gltf_collection", "gltf_active_collection")
FILTERS = ("gltf_visible", "gltf_renderable")
MOST_SAID = 4
LOST = ("not-shown", "lost-target", "physics-unsupported")
"""The codes of the warnings that the file lacks something: a target, or a setting of a body."""


def chosen_sources(settings: Settings) -> tuple[Scene, list[ProgramSource]]:
    """Return the scene whose programs go into the file, and those. A file plays one scene."""
    active = bpy.context.scene
    assert active
    scenes = [active, *(() if settings["gltf_active_scene"] else bpy.data.scenes)]
    found = [(each, own) for each in dict.fromkeys(scenes) if (own := sources_in(each))]
    for other, _ in found[1:]:
        warn(
            settings, f"The graphs of the scene {other.name} are left out: a file plays one scene."
        )
    scene, sources = found[0] if found else (active, [])
    return scene, [each for each in sources if _is_exportable(each, settings)]


def _is_exportable(source: ProgramSource, settings: Settings) -> bool:
    if not source.settings.enabled:
        warn(settings, f"The graph of {source.name} is off, and so is left out.")
        return False
    if source.stored and not source.stored.is_editable:
        warn(settings, f"Of {source.name}, only a KHR_interactivity graph can be exported.")
        return any(each.is_editable for each in source.stored.formats)
    return True


def objects_of(source: ProgramSource) -> set[tuple[Instance, int]]:
    """Return the objects of an asset, or those that have behaviours, each with its instance."""
    if isinstance(source.holder, Scene):
        return {(each.instance, each.owner.id) for each in uses_in(source.holder) if each.owner}
    blocks = (each.id for each in source.settings.blocks)
    return {(source.instance, each.session_uid) for each in blocks if isinstance(each, Object)}


def is_whole(settings: Settings) -> bool:
    """Whether the export is of whole scenes, and not of a selection or a collection."""
    return not any(settings[each] for each in PARTIAL)


def centre(settings: Settings) -> Vector | None:
    """Return the point that Export at Collection Center has moved to the origin."""
    if not (settings["gltf_collection"] and settings.get("gltf_at_collection_center")):
        return None
    x, y, z = settings["gltf_collection_center"]
    return x, z, -y


def include_what_is_named(program: ProgramExport, settings: Settings) -> None:
    settings["gltf_lights"] |= program.uses("LIGHT")
    settings["gltf_cameras"] |= program.uses("CAMERA")
    settings["gltf_gpu_instances"] = False  # It would merge nodes.


def keep_invisible(tree: Any, programs: list[ProgramExport], settings: Settings) -> None:
    """Have the options include what only starts invisible.

    What is hidden cannot be selected, so it goes with any selected object of its graph.
    """
    if settings["gltf_visible"] or settings["gltf_renderable"]:
        _keep_despite(FILTERS, {uid for e in programs for uid in e.invisible()}, tree, settings)
    if settings["gltf_selected"]:
        hidden = {uid for each in programs for uid in _hidden_beside_selection(each)}
        _keep_despite((*FILTERS, "gltf_selected"), hidden, tree, settings)


def _hidden_beside_selection(program: ProgramExport) -> list[int]:
    """Return the hidden objects that an imported graph may show, if it has any selected."""
    scene_map = program.program.scene_map
    own = program.blocks.all(each.object for each in scene_map.nodes if each.role is Role.IMPORTED)
    if scene_map.instance or not any(each.select_get() for each in own):
        return []
    return [e.session_uid for e in program.blocks.all(program.invisible()) if not e.visible_get()]


def _keep_despite(names: tuple[str, ...], uids: set[int], tree: Any, settings: Settings) -> None:
    """Have the exporter choose among some objects as if some options were off."""
    tags = {key: each.keep_tag for key, each in tree.nodes.items()}
    chosen = {name: settings[name] for name in names}
    settings.update(dict.fromkeys(chosen, False))
    tree.filter_tag()
    settings.update(chosen)
    for key, each in tree.nodes.items():
        if getattr(each.blender_object, "session_uid", 0) not in uids:
            each.keep_tag = tags[key]


def keep_flattened_bones(tree: StockTree, settings: Settings) -> None:
    """Have the exporter find the root bones anew after Flatten Bone Hierarchy.

    That of Blender 4.2 and 4.3 lists them beforehand, and so leaves the others out of the scene.
    """
    if settings["gltf_flatten_bones_hierarchy"] and not settings["gltf_armature_object_remove"]:
        for each in tree.nodes.values():
            vars(each).pop("root_bones_uuid", None)


def check(programs: list[ProgramExport], exported: ExportedScene, settings: Settings) -> None:
    """Warn of what the file will lack. Raises FlowgraphError where it would be wrong."""
    if not settings["gltf_yup"]:
        raise error("not-exported", "A graph needs +Y Up, under Transform.")
    if settings["gltf_flatten_obj_hierarchy"] and any(_is_instanced(each) for each in programs):
        why = "Behaviours inside a collection instance need Flatten Object Hierarchy off."
        raise error("not-exported", why)
    found = list({d.message: d for each in programs for d in each.left_out(exported)}.values())
    for program in (each.program for each in programs):
        for pointer in (each.location for each in program.warnings if each.message == UNBOUND):
            name = Names(program.asset.graph(program.graph_index), program.model).pointer(pointer)
            raise error("not-exported", f"{name} is bound to nothing. Choose one under Bindings.")
    if errors := [each for each in found if each.severity == "error"]:
        raise FlowgraphError(*errors[:MOST_SAID])
    found += [d for each in programs for d in each.program.diagnostics if d.code in LOST]
    for each in found[:MOST_SAID]:
        warn(
            settings, f"{each.message} {each.location if each.code == 'not-shown' else ''}".strip()
        )


def without_played(
    animations: list[Any], programs: list[ProgramExport], exported: ExportedScene
) -> list[Any]:
    """Return the exporter's animations, but for its own samplings of Actions that graphs play.

    Those are not assigned during the export, yet it finds an armature's Actions anywhere.
    """
    played: dict[str, set[int]] = {}
    for each in programs:
        for uid, action in each.program.played:
            played.setdefault(each.blocks.get(action).name, set()).add(uid)
    owners = {id(node): place.object for place, node in exported.nodes.items()}

    def is_played(animation: Any) -> bool:
        moved = {owners.get(id(channel.target.node)) for channel in animation.channels}
        return animation.name in played and moved <= played[animation.name]

    return [each for each in animations if not is_played(each)]


def _is_instanced(program: ProgramExport) -> bool:
    return any(each.instance for each in program.program.scene_map.nodes)
