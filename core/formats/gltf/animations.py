"""Reads animations into the scene model."""

from collections.abc import Iterator
from itertools import count, takewhile
from math import isclose, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...diagnostics import Diagnostic, FlowgraphError, error, quote
from ...scene.animation import Animation, Channel
from ...scene.model import ANIMATIONS, SceneModel
from ...scene.properties import StoredProperty
from ...values import BOOL, FLOAT, WIDTHS, as_int
from .accessors import Accessors
from .document import Document, Json, dig, index_into, malformed, objects
from .properties import UNSAMPLED
from .read_only_properties import ROOT

KEY_ROWS = {"STEP": 1, "LINEAR": 1, "CUBICSPLINE": 3}
CHANNEL_NUMBERS = 200
"""How many numbers an animated property counts as towards the limit, apart from its keys."""


def add_animations(scene: SceneModel, document: Document) -> list[Diagnostic]:
    """Add a document's animations to the scene, and return what was wrong with them.

    An animation that cannot be read is left out, and starting it fires `err`.
    """
    accessors, sources = Accessors(document), objects(document.json, "animations")
    if len(sources) > limits.ANIMATIONS:
        raise error(
            "size-limit", f"There are more than {limits.ANIMATIONS:,} animations.", ANIMATIONS
        )
    found: list[Diagnostic] = []
    for index, source in enumerate(sources):
        reference = f"{ANIMATIONS}/{index}"
        times = (nan, nan, nan, nan)
        try:
            animation = (
                None if UNSAMPLED in source else _read(scene, accessors, source, reference, found)
            )
        except FlowgraphError as fault:
            animation = None
            found += fault.diagnostics
        if animation:
            animation.status = len(scene.initial)
            scene.animations[reference] = animation
            times = (0.0, 0.0, animation.min_time, animation.max_time)
        scene.add(f"{reference}{ROOT}/isPlaying", BOOL, False, mutable=False)
        for name, time in zip(
            ("playhead", "virtualPlayhead", "minTime", "maxTime"), times, strict=True
        ):
            scene.add(f"{reference}{ROOT}/{name}", FLOAT, time, mutable=False)
    return found


def _read(
    scene: SceneModel, accessors: Accessors, source: Json, location: str, found: list[Diagnostic]
) -> Animation:
    samplers = objects(source, "samplers", location)
    tracks: dict[int, list[Channel]] = {}
    keys: dict[int, NDArray[Any]] = {}
    for position, channel in enumerate(objects(source, "channels", location)):
        at = f"{location}/channels/{position}"
        index = index_into(len(samplers), channel.get("sampler"), f"{at}/sampler")
        sampler, sampler_at = samplers[index], f"{location}/samplers/{index}"
        times = index_into(len(accessors.json), sampler.get("input"), f"{sampler_at}/input")
        if times not in tracks:
            keys[times] = _key_times(accessors, times)
        channels = tracks.setdefault(times, [])
        pointer = _pointer(channel.get("target"))
        if targets := _targets(scene, pointer):
            accessors.spend(CHANNEL_NUMBERS * len(targets), at)
            channels += _channels(accessors, sampler, sampler_at, len(keys[times]), targets)
        else:
            message = f"The channel is ignored: {quote(pointer)} is not a writable property."
            found.append(Diagnostic("animation-target", "warning", message, f"{at}/target"))
    if not tracks:
        raise error("bad-gltf", "The animation has no channels.", location)
    grouped = [(keys[times], channels) for times, channels in tracks.items()]
    first, last = min(t[0] for t, _ in grouped), max(t[-1] for t, _ in grouped)
    return Animation(grouped, float(first), float(last))


def _key_times(accessors: Accessors, index: int) -> NDArray[Any]:
    times = accessors.floats(index)
    is_list = times.shape[1] == 1 and len(times) > 0 and np.isfinite(times).all()
    if not (is_list and times[0, 0] >= 0 and (np.diff(times[:, 0]) >= 0).all()):
        message = "Key times are finite numbers that rise from zero or later."
        raise error("bad-gltf", message, f"/accessors/{index}")
    # minTime and maxTime come from the accessor's bounds, which may be spelled more shortly.
    times = times[:, 0].copy()
    for position, bound in ((0, "min"), (-1, "max")):
        match accessors.json[index].get(bound):
            case [float(stated) | int(stated)] if isclose(stated, times[position], rel_tol=1e-6):
                times[position] = stated
    return times


def slots_of(scene: SceneModel, channel: Json) -> list[int]:
    """Return the slots that an animation channel writes."""
    return [each.slot for each in _targets(scene, _pointer(channel.get("target")))]


def _pointer(target: object) -> str:
    if dig(target, "path") == "pointer":
        return str(dig(target, "extensions/KHR_animation_pointer/pointer"))
    return f"/nodes/{as_int(dig(target, 'node'))}/{dig(target, 'path')}"


def _targets(scene: SceneModel, pointer: str) -> list[StoredProperty]:
    """Return the writable properties at a pointer: one, or all of a node's morph weights."""
    names = (f"{pointer}/{i}" for i in count()) if pointer.endswith("/weights") else [pointer]
    existing = (scene.stored[name] for name in takewhile(scene.stored.__contains__, names))
    return [each for each in existing if each.mutable]


def _channels(
    accessors: Accessors, sampler: Json, location: str, keys: int, targets: list[StoredProperty]
) -> Iterator[Channel]:
    mode = sampler.get("interpolation", "LINEAR")
    if not isinstance(mode, str) or mode not in KEY_ROWS:
        raise malformed(f"{location}/interpolation", "STEP, LINEAR or CUBICSPLINE", mode)
    if targets[0].type == BOOL and mode == "CUBICSPLINE":
        raise malformed(f"{location}/interpolation", "STEP for a boolean", mode)
    output = index_into(len(accessors.json), sampler.get("output"), f"{location}/output")
    values = accessors.floats(output)
    shape = keys * KEY_ROWS[mode], len(targets), WIDTHS.get(targets[0].type, 1)
    if values.shape != (shape[0] * shape[1], shape[2]):
        message = f"The output should be {shape[0] * shape[1]} values of type {targets[0].type}."
        raise error("bad-gltf", message, f"{location}/output")
    for position, target in enumerate(targets):
        yield Channel(target, mode, values.reshape(shape)[:, position])
