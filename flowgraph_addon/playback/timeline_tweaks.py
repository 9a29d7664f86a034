"""Keeps the values that the user has changed but not yet keyed, which a change of frame drops."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, AnimData, Scene, ViewLayer
from bpy.utils import unescape_identifier

from ..bindings import fcurves
from ..bindings.fields import GONE
from ..scene_map.blocks import BAKED
from ..scene_map.dependencies import animation_data_of

KeyedValues = dict[tuple[ID, str, int], float | str]
"""By data-block, data path and index."""


def keyed_values() -> KeyedValues:
    """Return what the properties hold that a change of frame sets from the user's keyframes."""
    users = bpy.data.user_map(subset=bpy.data.actions[:]) if bpy.data.actions else {}
    return _values_in(set[ID]().union(*users.values()))


def put_back(earlier: KeyedValues) -> None:
    """Give properties their earlier values, unless their keyframes have been turned off since."""
    for address, value in _read_again(earlier).items():
        if earlier.get(address, value) != value:
            _set(*address, earlier[address])


def evaluate_frame(scene: Scene, earlier: KeyedValues) -> None:
    """Evaluate the current frame anew. Properties that have their earlier values keep those."""
    untouched = dict(earlier.items() & _read_again(earlier).items())
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    put_back(untouched)


def keep_through_update(blocks: Iterable[ID], layer: ViewLayer) -> None:
    """Have Blender evaluate Actions that have just been assigned, and undo what that changes."""
    if tweaks := _values_in(blocks):
        layer.update()
        put_back(tweaks)


def _read_again(earlier: KeyedValues) -> KeyedValues:
    return _values_in({block for block, _, _ in earlier})


def _values_in(blocks: Iterable[ID]) -> KeyedValues:
    found = KeyedValues()
    for block in blocks:
        with suppress(ReferenceError):
            for _, data in animation_data_of(block):
                for path, index in _keyed_paths(data):
                    with suppress(*GONE):
                        held = data.id_data.path_resolve(path)
                        found[data.id_data, path, index] = held[index] if _is_array(held) else held
    return found


def _keyed_paths(data: AnimData) -> set[tuple[str, int]]:
    """Return the paths and indices that the user's Actions set, and a bake's do not."""
    tracks = (each for each in data.nla_tracks if data.use_nla and not each.mute)
    strips = (each for track in tracks for each in track.strips if not each.mute)
    users: list[fcurves.ActionUser] = [data, *strips]
    own = [each for each in users if each.action and not each.action.get(BAKED)]
    baked = (each for each in users if each not in own)
    return _paths_of(own) - _paths_of(baked) if own else set()


def _paths_of(users: Iterable[fcurves.ActionUser]) -> set[tuple[str, int]]:
    curves = (each for user in users for each in fcurves.action_curves(user) or ())
    return {(each.data_path, each.array_index) for each in curves}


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
