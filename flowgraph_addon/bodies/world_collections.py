"""A property that takes the collections of a scene's Rigid Body World away, and gives them back.

Even while that world is off, Blender orders its updates by them. Where one of their objects depends
on a body, that order has a cycle, and the object is shown a frame late.
"""

from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Collection, Object, Scene

from ..scene_map.dependencies import needed_by
from .describing import compound_of

IS_EMPTIED = "flowgraph_empties_world"
KEPT = "flowgraph_world_collections"
"""The custom property in which a scene keeps them meanwhile."""
SETTINGS = {"collection": "rigid_body", "constraints": "rigid_body_constraint"}
"""By collection, the settings that its objects have."""


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    return [(Scene, IS_EMPTIED, BoolProperty(options={"HIDDEN"}, get=_is_emptied, set=_empty))]


def world_collections(scene: Scene) -> list[Collection]:
    """Return the collections in which Blender lists a scene's bodies and constraints."""
    world = scene.rigidbody_world
    return [each for each in (world.collection, world.constraints) if each] if world else []


def has_cycle(scene: Scene) -> bool:
    """Whether a body or a constraint is placed by an active body, and is no part of it."""
    members = (each for listed in world_collections(scene) for each in listed.all_objects)
    placed = (each for each in members if each.parent or each.constraints or each.animation_data)
    own = (each for each in placed if not (each.rigid_body and compound_of(each)))
    return any(
        isinstance(source, Object) and source.rigid_body and source.rigid_body.type == "ACTIVE"
        for each in own
        for source in needed_by([each])[1:]
    )


def _is_emptied(scene: Scene) -> bool:
    return scene.get(KEPT) is not None


def _empty(scene: Scene, is_on: bool) -> None:
    world: Any = scene.rigidbody_world
    if is_on and world and not _is_emptied(scene):
        scene[KEPT] = {name: getattr(world, name) for name in SETTINGS if getattr(world, name)}
        world.collection = world.constraints = None
    elif not is_on and _is_emptied(scene):
        for name, kept in scene[KEPT].items() if world else ():
            if kept:
                _follow_edits(kept, getattr(world, name), SETTINGS[name])
                setattr(world, name, kept)
        del scene[KEPT]
    # Blender orders its updates anew only after a change such as a removal.
    bpy.data.texts.remove(bpy.data.texts.new("Flowgraph"))


def _follow_edits(kept: Collection, added: Collection | None, settings: str) -> None:
    """Give a collection the objects that were added meanwhile, and take out the removed ones."""
    if kept.library or kept.override_library:
        return
    if kept.users == 1:  # Otherwise it is also one of the user's, with other objects.
        for each in [each for each in kept.objects if not getattr(each, settings)]:
            kept.objects.unlink(each)
    if added and added != kept:
        for each in [each for each in added.objects if each not in kept.objects.values()]:
            kept.objects.link(each)
        if added.users == 1:
            bpy.data.collections.remove(added)
