"""Keeps the values that the user has changed but not yet keyed, which a change of frame drops."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, AnimData
from bpy.utils import unescape_identifier

from ..bindings import fcurves
from ..bindings.fields import GONE
from ..scene_map.dependencies import animation_data_of

KeyedValues = dict[tuple[ID, str, int], float | str]
"""By data-block, data path and index."""


def keyed_values() -> KeyedValues:
    """Return what the properties hold that Blender sets from keyframes at a change of frame."""
    found = KeyedValues()
    users = bpy.data.user_map(subset=bpy.data.actions[:]) if bpy.data.actions else {}
    for block in set[ID]().union(*users.values()):
        for _, data in animation_data_of(block):
            for path, index in _keyed_paths(data):
                with suppress(*GONE):
                    value = data.id_data.path_resolve(path)
                    found[data.id_data, path, index] = value[index] if _is_array(value) else value
    return found


def put_back(earlier: KeyedValues) -> None:
    """Give properties their earlier values, unless their keyframes have been turned off since."""
    for address, value in keyed_values().items() if earlier else ():
        if earlier.get(address, value) != value:
            _set(*address, earlier[address])


def _keyed_paths(data: AnimData) -> Iterator[tuple[str, int]]:
    tracks = (each for each in data.nla_tracks if data.use_nla and not each.mute)
    strips = (each for track in tracks for each in track.strips if not each.mute)
    users: list[fcurves.ActionUser] = [data, *strips]
    for curve in (each for user in users for each in fcurves.action_curves(user) or ()):
        yield curve.data_path, curve.array_index


def _is_array(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _set(block: ID, path: str, index: int, value: float | str) -> None:
    def resolved(start: str) -> Any:
        return block.path_resolve(start) if start else block

    if _is_array(held := resolved(path)):
        held[index] = value
    elif path.endswith('"]'):
        owner, _, name = path[:-2].rpartition('["')
        resolved(owner)[unescape_identifier(name)] = value
    else:
        owner, _, name = path.rpartition(".")
        setattr(resolved(owner), name, value)
    if path.endswith('"]'):  # Blender does not notice a change of a custom property.
        block.update_tag()
