"""Keeps the target's animations where they play as the source's, and copies the source's if not."""

from collections.abc import Iterator
from itertools import pairwise
from math import isclose

from ..formats.gltf.document import Document, Json, dig, objects
from ..formats.gltf.exporting.animations import fitted_targets
from ..formats.gltf.exporting.matches import MISSING
from ..formats.gltf.exporting.ordering import POINTER
from ..formats.gltf.read_only_properties import DocumentStructure
from ..formats.gltf.reader import read_scene
from ..scene.animation import Animation
from ..scene.model import ANIMATIONS, SceneModel
from ..scene_usage import read_slots
from ..values import Value
from .appended_data import AppendedData
from .binding import OF_MESH, NameBinding

TOLERANCE = 1e-3
"""How far a quantised animation may stray, as a share of the value, or of 1 if that is more."""


def drop_dead_channels(root: Json) -> None:
    """Remove the channels whose pointer an optimiser has dropped, since they are invalid."""
    animations = objects(root, "animations")
    for index, animation in enumerate(animations):
        animation["channels"] = [
            each
            for each in objects(animation, "channels", f"{ANIMATIONS}/{index}")
            if dig(each, "target/node") is not None or dig(each, f"target/{POINTER}/pointer")
        ]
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
    names = [each.get("name") or None for each in others]
    for index in binding.animations:
        name, animation = own[index].get("name") or None, source.animations[f"{ANIMATIONS}/{index}"]
        free = [i for i, each in enumerate(names) if each == name and i not in indices]
        twins = [i for i, each in enumerate(own) if (each.get("name") or None) == name]
        is_whole = names.count(name) == len(twins)
        if is_whole:  # Optimisers keep the order.
            ranked = [i for i, each in enumerate(names) if each == name][twins.index(index)]
            free = [ranked]
        # What a graph reads has to be exact, since it may decide a branch.
        tolerance = TOLERANCE if read.isdisjoint(animation.slots) else 0.0
        alike = (i for i in free if _plays_alike(binding, animation, model, i, tolerance))
        indices[index] = next(alike, MISSING)
        if indices[index] == MISSING and (copy := _copy(binding, own[index], data)):
            indices[index] = free[0] if is_whole else len(others)
            others[indices[index] : indices[index] + 1] = [copy]
            binding.restored.append(binding.source.label(ANIMATIONS, index))


def _copy(binding: NameBinding, own: Json, data: AppendedData) -> Json | None:
    channels = [
        channel | {"target": each}
        for channel in own["channels"]
        if isinstance(channel.get("target"), dict)
        for each in _targets(binding, channel["target"])
    ]
    samplers = [
        each | {key: data.accessor(int(each[key])) for key in ("input", "output")}
        for each in own["samplers"]
    ]
    return own | {"channels": channels, "samplers": samplers} if channels else None


def _targets(binding: NameBinding, target: Json) -> Iterator[Json]:
    """Yield what a channel's target has become. Morph weights are where the mesh is."""
    pointer = str(dig(target, f"{POINTER}/pointer"))
    if not OF_MESH.match(pointer):
        yield from fitted_targets(binding.target.root, binding.scene, target)
        return
    for each in binding.placed(pointer):
        yield target | {"extensions": {"KHR_animation_pointer": {"pointer": each}}}


def _plays_alike(
    binding: NameBinding, own: Animation, model: SceneModel, index: int, tolerance: float
) -> bool:
    """Whether one of the target's animations has the same length, properties and poses."""
    other, source = model.animations.get(f"{ANIMATIONS}/{index}"), binding.scene.asset.scene
    if other is None or (own.min_time, own.max_time) != (other.min_time, other.max_time):
        return False
    pairs = []
    for slot in own.slots:
        for pointer in binding.placed(source.pointers[slot]):
            if pointer not in model.stored:
                return False
            pairs.append((slot, model.stored[pointer]))
    if {each.slot for _, each in pairs} != set(other.slots):
        return False
    ours, theirs = list(source.initial), list(model.initial)
    for time in _sample_times(own, other):
        own.apply(time, ours)
        other.apply(time, theirs)
        for slot, found in pairs:
            a, b = ours[slot], theirs[found.slot]
            # A quaternion and its negative are one rotation, but not to a graph that reads it.
            may_flip = tolerance and source.pointers[slot].endswith("/rotation")
            if not (_is_within(a, b, tolerance) or (may_flip and _is_negative(a, b, tolerance))):
                return False
    return True


def _sample_times(*animations: Animation) -> Iterator[float]:
    """Yield each key's time, and one between each two keys."""
    keys = sorted({float(t) for each in animations for times, _ in each.tracks for t in times})
    yield from keys
    yield from (0.7 * a + 0.3 * b for a, b in pairwise(keys))


def _is_negative(a: Value, b: Value, tolerance: float) -> bool:
    return isinstance(b, tuple) and _is_within(a, tuple(-each for each in b), tolerance)


def _is_within(a: Value, b: Value, tolerance: float) -> bool:
    if a == b:
        return True
    pairs = zip(a, b, strict=True) if isinstance(a, tuple) else [(a, b)]
    return all(isclose(x, y, rel_tol=tolerance, abs_tol=tolerance) for x, y in pairs)
