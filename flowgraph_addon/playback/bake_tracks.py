"""Fits a baked Action into animation data, beside the user's own Action and NLA tracks."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import ID, Action

from ..bindings.authored_values import Override
from ..bindings.fields import Field

NAME = "Flowgraph Bake"
"""Of the collection, and of the NLA track, that a bake may add."""
STASH = "Flowgraph Stash"
"""The NLA track that keeps an Action in whose place a baked one is assigned."""
UNBLENDED = {"action_influence": 1, "action_blend_type": "REPLACE", "action_extrapolation": "HOLD"}
"""The settings with which the NLA plays an assigned Action as it is."""


def nla_settings(block: ID, path: str, played: Action | None) -> Iterator[Override]:
    """Yield the settings with which a baked Action plays in full, and the user's as they do now.

    `path` leads from the data-block to the owner of the animation data.
    """
    if (data := owner_at(block, path).animation_data) is None:
        return
    tracks, start = list(data.nla_tracks), f"{path}.animation_data".lstrip(".")
    solo = [each for each in tracks if each.is_solo]
    playing = (solo or [each for each in tracks if not each.mute]) if data.use_nla else []
    for place, track in enumerate(tracks):
        for name, value in (("is_solo", False), ("mute", track not in playing)):
            yield Field(block, name, path=f"{start}.nla_tracks[{place}]"), value
    yield Field(block, "use_nla", path=start), True
    keeps_action = data.action not in (None, played)
    if keeps_action and playing and solo:  # A solo track silences the assigned Action.
        yield Field(block, "action_influence", path=start), 0
    elif not (keeps_action and any(each.strips for each in playing)):
        yield from ((Field(block, name, path=start), value) for name, value in UNBLENDED.items())


def owner_at(block: ID, path: str) -> Any:
    """Return a data-block, or the node tree inside it that a path names."""
    return block.path_resolve(path) if path else block


def stash(data: Any, below: Action | None) -> str:
    """Move the assigned Action to a track, and return the identifier of its slot, if it has one.

    The track is muted, unless it is to play `below` a baked Action, for as long as that.
    """
    slot = getattr(data, "action_slot", None)
    identifier = slot.identifier if slot else ""
    track = _add_track(data, STASH, data.action, identifier)
    track.mute, (strip,) = below is None, track.strips
    if below:
        first, last = below.frame_range[:]
        strip.action_frame_start, strip.action_frame_end = first, last
        strip.frame_start_ui = first
    data.action = None
    return identifier


def add_baked(data: Any, baked: Action) -> None:
    """Assign a baked Action or, where the user's own is assigned, put it in a track below."""
    if data.action:
        _add_track(data, NAME, baked)
    else:
        data.action = baked
        _choose_slot(data)


def remove_baked(data: Any, baked: Action | None) -> None:
    """Take a baked Action out, also where the user has pushed it down or deleted it."""
    if baked and data.action == baked:
        data.action = None
    for track in list(data.nla_tracks):
        is_own = baked or track.name.startswith(NAME)
        strips = [e for e in track.strips if is_own and e.type == "CLIP" and e.action == baked]
        if strips and len(strips) == len(track.strips):
            data.nla_tracks.remove(track)
        else:
            for each in strips:
                track.strips.remove(each)


def unstash(data: Any, played: Action, slot: str) -> None:
    """Assign a stashed Action again, unless the user has assigned another."""
    for track in list(data.nla_tracks):
        if track.name.startswith(STASH) and [each.action for each in track.strips] == [played]:
            if data.action is None:
                data.action = played
                _choose_slot(data, slot)
            if data.action == played:
                data.nla_tracks.remove(track)


def _add_track(data: Any, name: str, action: Action, slot: str = "") -> Any:
    track = data.nla_tracks.new()
    track.name = name
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    _choose_slot(strip, slot)
    strip.frame_start_ui = strip.action_frame_start  # A new strip begins on a whole frame.
    return track


def _choose_slot(user: Any, identifier: str = "") -> None:
    """Give animation data or a strip a slot of its Action; by default the first."""
    if bpy.app.version >= (4, 4) and (slots := user.action.slots):
        user.action_slot = slots.get(identifier) or slots[0]
