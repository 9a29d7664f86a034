"""Switches viewports to the shading that shows what a graph does, and restores their own."""

from dataclasses import dataclass, field

from bpy.types import Window

from .. import file_state
from .running_asset import RunningAsset
from .views import all_spaces, views

Setting = tuple[str, str]
"""A part of a viewport's settings, and one of its properties."""
CLUTTER = ("show_relationship_lines", "show_extras", "show_bones", "show_cursor")
WORKBENCH = "BLENDER_WORKBENCH"
"""The render engine that has no Material Preview."""


@dataclass
class OwnShading:
    """By the address of a viewport: the settings that Play has overridden."""

    by_viewport: dict[int, dict[Setting, object]] = field(default_factory=dict)


_own = file_state.part(OwnShading)


def override(window: Window, assets: list[RunningAsset]) -> None:
    """Hide clutter in a window's viewports, and show materials and lights if graphs change them."""
    wanted: dict[Setting, object] = {("overlay", name): False for name in CLUTTER}
    changed = [running.sync.pointers[slot] for running in assets for slot in running.changes]
    if lighting := any(map(_changes_lighting, assets)):
        wanted["shading", "use_scene_lights"] = True
    has_variants = any(n.materials for a in assets for n in a.program.scene_map.nodes)
    has_looks = has_variants or any(running.looks for running in assets)
    is_restyled = lighting or has_looks or any(each.startswith("/materials/") for each in changed)
    if is_restyled and window.scene.render.engine != WORKBENCH:
        wanted["shading", "type"] = "MATERIAL"
    for space in (view.space for view in views(window)):
        own = _own.by_viewport.setdefault(space.as_pointer(), {})
        for (part, name), value in wanted.items():
            present = getattr(getattr(space, part), name)
            if present not in (value, "RENDERED"):
                own[part, name] = present
                setattr(getattr(space, part), name, value)


def restore() -> None:
    """Give every viewport back the settings that Play has overridden."""
    for space in all_spaces() if _own.by_viewport else ():
        for (part, name), value in _own.by_viewport.get(space.as_pointer(), {}).items():
            setattr(getattr(space, part), name, value)
    _own.by_viewport.clear()


def _changes_lighting(running: RunningAsset) -> bool:
    """Whether a graph can change a light's settings, or move or hide a light."""
    bound, pointers = running.sync.bound, [running.sync.pointers[slot] for slot in running.changes]
    moved = {int(pointer.split("/")[2]) for pointer in pointers if pointer.startswith("/nodes/")}
    nodes = range(len(bound.map.nodes)) if moved else ()
    lamps = (index for index in nodes if any(each.type == "LIGHT" for each in bound.parts(index)))
    return any("/KHR_lights_punctual/" in pointer for pointer in pointers) or any(
        not moved.isdisjoint(bound.model.ancestry(lamp)) for lamp in lamps
    )
