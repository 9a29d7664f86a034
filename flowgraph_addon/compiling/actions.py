"""Turns the user's own Actions, and their edits to imported ones, into an asset's animations."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import ceil, floor
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...core import Asset
from ...core.formats.gltf import parse_document
from ...core.formats.gltf.editing.keys import Keyframes, rekey
from ...core.formats.stored_copy import without_geometry
from ...core.scene.animation import Channel
from ...core.scene.model import ANIMATIONS
from ...core.values import BOOL
from ...core.view.names import owner_of
from .. import file_state
from ..bindings import fcurves
from ..bindings.binding import Binding, BindingContext
from ..bindings.scene_sync import SceneSync
from ..storage.sources import load_source
from .objects import blocks_by_owner

Moving = dict[Binding, list[list[Any]]]
"""For each field of a binding, its F-curves."""
MOST_FRAMES = 100_000
IMPORTED_AS = {"LINEAR": "LINEAR", "STEP": "CONSTANT", "CUBICSPLINE": "BEZIER"}


@dataclass
class SampledSources:
    """By asset: what its last source with animations was made from, and that source."""

    by_asset: dict[int, tuple[object, str]] = field(default_factory=dict)


_sampled = file_state.part(SampledSources)


def playable(stored: Any, scene: Any) -> Asset:
    """The asset with its graphs as edited, and its animations as its Actions have them."""
    asset: Asset = stored.load()
    sampled = load_source(animated_source(stored, scene))
    added = [each for each in sampled.diagnostics if each not in asset.diagnostics]
    # A graph that cannot be edited is read for its very scene.
    graphs = [
        edited if traits.is_editable else read
        for traits, edited, read in zip(asset.formats, asset.graphs, sampled.graphs, strict=True)
    ]
    return replace(sampled, graphs=graphs, diagnostics=asset.diagnostics + added)


def animated_source(stored: Any, scene: Any) -> str:
    """A channel whose F-curves are as they were imported keeps the file's own sampler."""
    source: str = stored.source
    bound = BindingContext(stored, load_source(source).scene, scene)
    layout, marks = bound.layout, bound.layout.get("imported", ())
    actions = {index: bound.blocks(blocks) for index, blocks in enumerate(layout["animations"])}
    digests = {index: list(map(fcurves.digest, each)) for index, each in actions.items()}
    edited = [i for i, each in digests.items() if not set(each) <= set(marks)]
    if not edited:
        return source
    fps, uid = scene.render.fps / scene.render.fps_base, stored.id_data.session_uid
    key = (source, stored.layout, digests, fps)
    if uid not in _sampled.by_asset or _sampled.by_asset[uid][0] != key:
        document, sync = parse_document(source.encode()), SceneSync(bound)
        changes = {
            index: _sample(sync, stored, index, set(actions[index]), fps) for index in edited
        }
        rekey(document.json, bound.model, changes)
        _sampled.by_asset[uid] = (
            key,
            without_geometry(document) if any(changes.values()) else source,
        )
    return _sampled.by_asset[uid][1]


def _sample(
    sync: SceneSync, stored: Any, index: int, actions: set[Any], fps: float
) -> dict[int, Keyframes | None]:
    """By slot, the keys that differ from the source's. None stands for a channel that is gone."""
    bound = sync.bound
    original = bound.model.animations.get(f"{ANIMATIONS}/{index}")
    tracks = original.tracks if original else ()
    known = {each.target.slot: (times, each) for times, channels in tracks for each in channels}
    fps = bound.layout.get("fps", fps) if original else fps
    start = 0.0 if original else min(each.curve_frame_range[0] for each in actions)
    found: dict[int, Keyframes | None] = {}
    for slot, moving in _moved(sync, stored, index, actions):
        if moving and not (
            slot in known and _is_as_imported(sync, slot, moving, fps, *known[slot])
        ):
            frames, mode = _frames(moving, bound.model.stored[sync.pointers[slot]].type == BOOL)
            values = _values(sync, slot, moving, frames)
            is_bystander = all(len(each.slots) > 1 for each in moving) and len(set(values)) == 1
            if not is_bystander:
                found[slot] = Keyframes(
                    [max(frame - start, 0) / fps for frame in frames], values, mode
                )
        elif slot in known and not moving and _is_keyed_alike(sync, slot):
            found[slot] = None
    return found


def _moved(
    sync: SceneSync, stored: Any, index: int, actions: set[Any]
) -> Iterator[tuple[int, Moving]]:
    """Each slot of whatever uses some actions, with those of its bindings that they move."""
    bound, pool = sync.bound, [each.id for each in stored.blocks]
    by_owner = blocks_by_owner(bound.layout, with_carriers=True)
    blocks = bound.blocks([place for places in by_owner.values() for place in places])
    users = {block: user for block in blocks if (user := fcurves.user_of(block, actions))}
    for block in (
        bound.blocks(bound.layout.get("users", {}).get(str(index), ())) if not users else ()
    ):
        action = next(iter(actions))
        slots = getattr(action, "slots", None)
        users[block] = SimpleNamespace(action=action, action_slot=slots[0] if slots else None)
    owners = {
        owner for owner, places in by_owner.items() if any(pool[each] in users for each in places)
    }
    for slot, pointer in enumerate(sync.pointers):
        if owner_of(pointer) in owners:
            bindings = [b for b in sync.bindings([slot]) if b.decode and b.fields[0].block in users]
            found = {b: [fcurves.curves_of(f, users[f.block]) for f in b.fields] for b in bindings}
            if bindings:
                yield slot, {binding: each for binding, each in found.items() if any(each)}


def _is_keyed_alike(sync: SceneSync, slot: int) -> bool:
    """Whether the importer would have given the slot F-curves where they were looked for."""
    attributes = {
        getattr(field, "attribute", "")
        for binding in sync.bindings([slot])
        for field in binding.fields
    }
    return attributes <= {"location", "rotation_quaternion", "scale"}


def _points(moving: Moving) -> list[Any]:
    every = (curve for fields in moving.values() for each in fields for curve in each)
    return [point for curve in every for point in curve.keyframe_points]


def _has_modifiers(moving: Moving) -> bool:
    return any(curve.modifiers for fields in moving.values() for each in fields for curve in each)


def _frames(moving: Moving, is_bool: bool) -> tuple[list[float], str]:
    points = _points(moving)
    keyed = {point.co.x for point in points} or {0.0}
    if is_bool or (
        {point.interpolation for point in points} == {"CONSTANT"} and not _has_modifiers(moving)
    ):
        return sorted(keyed), "STEP"
    first, last = ceil(min(keyed)), floor(max(keyed))
    # Frames that are nearly a key's would be the same time in single precision.
    between = set(range(first, last + 1, 1 + (last - first) // MOST_FRAMES))
    return sorted(
        keyed | (between - {round(x) for x in keyed if abs(x - round(x)) < 0.01})
    ), "LINEAR"


def _values(sync: SceneSync, slot: int, moving: Moving, frames: Any) -> list[Any]:
    values, found = sync.baseline.copy(), []
    for frame in frames:
        for binding, each in moving.items():
            assert binding.decode
            held = [
                fcurves.evaluate(f, c, frame) for f, c in zip(binding.fields, each, strict=True)
            ]
            for own, value in zip(
                binding.slots, binding.decode(*held, *binding.own(values)), strict=True
            ):
                values[own] = value
        found.append(values[slot])
    return found


def _is_as_imported(
    sync: SceneSync, slot: int, moving: Moving, fps: float, times: Any, channel: Channel
) -> bool:
    points, frames = _points(moving), times * fps
    keyed = np.array([point.co.x for point in points])
    nearest = frames[np.searchsorted(frames, keyed - 0.01).clip(max=len(frames) - 1)]
    is_spline = channel.interpolation == "CUBICSPLINE"
    if (
        _has_modifiers(moving)
        or {point.interpolation for point in points} != {IMPORTED_AS[channel.interpolation]}
        or (
            is_spline
            and any("AUTO" not in p.handle_left_type + p.handle_right_type for p in points)
        )
        or not np.allclose(keyed, nearest, atol=0.01)
    ):
        return False
    wanted = channel.values[1::3] if is_spline else channel.values
    found = np.reshape(
        _values(sync, slot, moving, frames + 1e-3 * (channel.interpolation == "STEP")),
        wanted.shape,
    )
    if channel.target.is_rotation:
        found *= np.sign((found * wanted).sum(axis=1, keepdims=True))
    return bool(np.allclose(found, wanted, atol=1e-4, rtol=1e-4))
