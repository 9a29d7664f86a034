"""Lends viewports the shading that shows what a graph does, and puts theirs back."""

from dataclasses import dataclass, field
from typing import Any

import bpy

from .. import file_state
from .running_asset import RunningAsset
from .views import views

Setting = tuple[str, str]
"""A part of a viewport's settings, and one of its properties."""
CLUTTER = ("show_relationship_lines", "show_extras", "show_bones", "show_cursor")


@dataclass
class OwnShading:
    """By the address of a viewport: the settings that Play has overridden."""

    by_viewport: dict[int, dict[Setting, Any]] = field(default_factory=dict)


_own = file_state.part(OwnShading)


def override(window: Any, assets: list[RunningAsset]) -> None:
    wanted: dict[Setting, Any] = {("overlay", name): False for name in CLUTTER}
    changed = [running.sync.pointers[slot] for running in assets for slot in running.changes]
    if lighting := any(map(_changes_lighting, assets)):
        wanted["shading", "use_scene_lights"] = True
    has_variants = any(n.material is not None for a in assets for n in a.program.scene_map.nodes)
    if lighting or has_variants or any(pointer.startswith("/materials/") for pointer in changed):
        wanted["shading", "type"] = "MATERIAL"
    for space in (view.area.spaces.active for view in views(window)):
        own = _own.by_viewport.setdefault(space.as_pointer(), {})
        for (part, name), value in wanted.items():
            present = getattr(getattr(space, part), name)
            if present not in (value, "RENDERED"):
                own[part, name] = present
                setattr(getattr(space, part), name, value)


def restore() -> None:
    areas = (
        (area for screen in bpy.data.screens for area in screen.areas) if _own.by_viewport else ()
    )
    for space in (space for area in areas for space in area.spaces if space.type == "VIEW_3D"):
        for (part, name), value in _own.by_viewport.get(space.as_pointer(), {}).items():
            setattr(getattr(space, part), name, value)
    _own.by_viewport.clear()


def _changes_lighting(running: RunningAsset) -> bool:
    bound, pointers = running.sync.bound, [running.sync.pointers[slot] for slot in running.changes]
    moved = {int(pointer.split("/")[2]) for pointer in pointers if pointer.startswith("/nodes/")}
    nodes = range(len(bound.map.nodes)) if moved else ()
    lamps = (index for index in nodes if any(each.type == "LIGHT" for each in bound.parts(index)))
    return any("/KHR_lights_punctual/" in pointer for pointer in pointers) or any(
        not moved.isdisjoint(bound.model.ancestry(lamp)) for lamp in lamps
    )
