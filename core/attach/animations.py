"""Keeps the target's animations where they play as the source's, and copies what does not."""

from collections.abc import Iterator
from typing import NamedTuple

from ..diagnostics import plural
from ..formats.gltf.animations import slots_of
from ..formats.gltf.document import Document, Json, dig, objects
from ..formats.gltf.exporting.animations import fitted_targets
from ..formats.gltf.exporting.matches import MISSING
from ..formats.gltf.exporting.ordering import POINTER
from ..formats.gltf.read_only_properties import DocumentStructure
from ..formats.gltf.reader import read_scene
from ..scene.model import ANIMATIONS, SceneModel
from ..scene_usage import read_slots
from .appended_data import AppendedData
from .binding import OF_MESH, NameBinding
from .channel_comparing import SceneAnimation, changed_channels

TOLERANCE = 1e-3
"""How far a quantised animation may stray, as a share of the value, or of 1 if that is more."""


class _ChannelChoice(NamedTuple):
    """The channels that together play as an animation of the source."""

    kept: list[Json]
    """Those of the target's animation that stay."""
    copied: list[Json]
    """Those of the source's animation that have to be copied."""


def drop_dead_channels(root: Json) -> None:
    """Remove the channels whose pointer an optimiser has dropped, since they are invalid."""
    animations = objects(root, "animations")
    for index, animation in enumerate(animations):
        channels = objects(animation, "channels", f"{ANIMATIONS}/{index}")
        animation["channels"] = list(filter(_has_target, channels))
    root["animations"] = [each for each in animations if each["channels"]]


def fit_animations(binding: NameBinding, target: Document, data: AppendedData) -> None:
    """Give the target each animation that has to play as in the source."""
    scene, own = binding.scene, binding.source.root.get("animations", [])
    indices, others = [MISSING] * len(own), target.json["animations"]
    scene.indices[ANIMATIONS] = indices
    if not binding.animations:
        return
    model, source = read_scene(target, DocumentStructure(target.json))[0], scene.asset.scene
    read = {slot for each in scene.read_graphs for slot in read_slots(each, source)}
    own_twins, other_twins = _by_name(own), _by_name(others)
    for index in binding.animations:
        name = _name(own[index])
        twins, free = own_twins[name], other_twins.get(name, [])
        is_whole = len(free) == len(twins)
        # Optimisers keep the order.
        free = [free[twins.index(index)]] if is_whole else [i for i in free if i not in indices]
        # What a graph reads has to be exact, since it may decide a branch.
        is_read = not read.isdisjoint(source.animations[f"{ANIMATIONS}/{index}"].slots)
        choices = {i: _choose(binding, index, model, i, 0 if is_read else TOLERANCE) for i in free}
        indices[index] = next((i for i, each in choices.items() if not each.copied), MISSING)
        if indices[index] != MISSING:
            continue
        place = free[0] if is_whole else len(others)
        kept, copied = choices.get(place, _ChannelChoice([], own[index]["channels"]))
        if copies := list(_copies(binding, own[index], copied, data, may_round=not is_read)):
            pairs = [(each, others[place]["samplers"][int(each["sampler"])]) for each in kept]
            others[place : place + 1] = [_with_channels(own[index], pairs + copies)]
            indices[index] = place
            part = f"{plural(len(copies), 'channel')} of " if kept else ""
            binding.restored.append(part + binding.source.label(ANIMATIONS, index))


def _has_target(channel: Json) -> bool:
    paths = ("target/node", f"target/{POINTER}/pointer")
    return any(dig(channel, each) not in (None, "") for each in paths)


def _name(animation: Json) -> str:
    return str(animation.get("name") or "")


def _by_name(animations: list[Json]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for index, each in enumerate(animations):
        found.setdefault(_name(each), []).append(index)
    return found


def _choose(
    binding: NameBinding, index: int, model: SceneModel, other_index: int, tolerance: float
) -> _ChannelChoice:
    """Compare an animation of the source with one of the target, whose scene is `model`."""
    source = binding.scene.asset.scene
    channels = binding.source.root["animations"][index]["channels"]
    own = SceneAnimation(source.animations[f"{ANIMATIONS}/{index}"], source)
    everything = _ChannelChoice([], channels)
    if not (animation := model.animations.get(f"{ANIMATIONS}/{other_index}")):
        return everything
    other, animated = SceneAnimation(animation, model), set(animation.slots)
    origins, changed = dict[int, int](), set[int]()
    for slot in own.animation.slots:
        for pointer in binding.placed(source.pointers[slot]):
            if (found := model.stored.get(pointer)) and found.slot in animated:
                origins[found.slot] = slot
            else:
                changed.add(slot)
    if len(origins) < len(animated):
        return everything
    changed |= changed_channels(own, other, origins, tolerance)
    span = own.animation.min_time, own.animation.max_time
    theirs = binding.target.root["animations"][other_index]["channels"]
    if not changed:
        is_as_long = span == (animation.min_time, animation.max_time)
        return _ChannelChoice(theirs, []) if is_as_long else everything
    # One channel may write many morph weights, and is kept or copied as a whole.
    copied = [each for each in channels if not _is_unchanged(slots_of(source, each), changed)]
    changed.update(slot for each in copied for slot in slots_of(source, each))
    stale = {slot for slot, origin in origins.items() if origin in changed}
    kept = [each for each in theirs if _is_unchanged(slots_of(model, each), stale)]
    kept_slots = {slot for each in kept for slot in slots_of(model, each)}
    times = [*own.only(changed).times(), *other.only(kept_slots).times()]
    is_as_long = span == (min(each[0] for each in times), max(each[-1] for each in times))
    is_complete = kept_slots | stale == animated
    return _ChannelChoice(kept, copied) if is_as_long and is_complete else everything


def _is_unchanged(slots: list[int], changed: set[int]) -> bool:
    """Whether a channel is known to play as before. One that writes no slot is not."""
    return bool(slots) and changed.isdisjoint(slots)


def _copies(
    binding: NameBinding, own: Json, channels: list[Json], data: AppendedData, may_round: bool
) -> Iterator[tuple[Json, Json]]:
    """Yield the target's copies of some of an animation's channels, each with its sampler."""
    for channel in filter(_has_target, channels):
        sampler, is_pose = own["samplers"][int(channel["sampler"])], "node" in channel["target"]
        for target in _targets(binding, channel["target"]):
            times = data.accessor(int(sampler["input"]))
            values = data.accessor(int(sampler["output"]), may_round and is_pose)
            yield channel | {"target": target}, sampler | {"input": times, "output": values}


def _with_channels(animation: Json, pairs: list[tuple[Json, Json]]) -> Json:
    """Return an animation that has some channels, each with its sampler, in place of its own."""
    channels = [channel | {"sampler": place} for place, (channel, _) in enumerate(pairs)]
    return animation | {"channels": channels, "samplers": [sampler for _, sampler in pairs]}


def _targets(binding: NameBinding, target: Json) -> Iterator[Json]:
    """Yield what a channel's target has become. Morph weights are where the mesh is."""
    pointer = str(dig(target, f"{POINTER}/pointer"))
    if not OF_MESH.match(pointer):
        yield from fitted_targets(binding.target.root, binding.scene, target)
        return
    for each in binding.placed(pointer):
        yield target | {"extensions": {"KHR_animation_pointer": {"pointer": each}}}
