"""Replaces channels of a document's animations."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...scene.animation import Channel
from ...scene.model import SceneModel
from ...values import Value
from .animations import slots_of
from .document import IN_MEMORY, Json
from .properties import UNSAMPLED

PLAIN = re.compile(r"/nodes/(\d+)/(translation|rotation|scale|weights)(/\d+)?")
STILL = 2e-6
"""How far a value may stray through rounding, and still count as the same."""
Samples = NDArray[np.float64 | np.bool_]
"""The values of a property, a row or a number for each key."""


class Keyframes(NamedTuple):
    """The keys of one property."""

    times: NDArray[np.float64]
    values: Samples
    interpolation: str

    @classmethod
    def of(cls, times: NDArray[np.float64], channel: Channel) -> "Keyframes":
        """Return the keys of a channel of single numbers. A cubic spline loses its tangents."""
        if channel.interpolation == "CUBICSPLINE":
            return cls(times, channel.values[1::3, 0], "LINEAR")
        return cls(times, channel.values[:, 0], channel.interpolation)

    def stays_at(self, value: Value) -> bool:
        """Whether all the keys have the given value, but for rounding."""
        ends = self.values[-1:], self.values  # The last key alone usually tells.
        return all((abs(np.subtract(each, value, dtype=float)) <= STILL).all() for each in ends)

    def without_stillness(self) -> "Keyframes":
        """Return only the first and the last key, if the value never changes."""
        if len(self.times) < 3 or not self.stays_at(self.values[0]):
            return self
        return self._replace(times=self.times[[0, -1]], values=self.values[[0, 0]])


def rekey(
    root: Json, scene: SceneModel, changes: Mapping[int, Mapping[str, Keyframes | None]]
) -> None:
    """Give animations new keys, by pointer. None drops a channel.

    A morph weight that has no keys, on a node where another has, keeps its initial value.
    """
    inputs: dict[bytes, int] = {}
    for index, changed in changes.items():
        animation, slots = root["animations"][index], {scene.stored[p].slot for p in changed}
        old = animation.get("samplers", ())
        kept = [c for c in animation.get("channels", ()) if slots.isdisjoint(slots_of(scene, c))]
        pairs = [(channel, old[int(channel["sampler"])]) for channel in kept]
        for target, keys in _by_target(scene, changed):
            if (times := keys.times.tobytes()) not in inputs:
                inputs[times] = add_accessor(root, keys.times, has_bounds=True)
            sampler = {"input": inputs[times], "interpolation": keys.interpolation}
            pairs.append(
                ({"target": target}, sampler | {"output": add_accessor(root, keys.values)})
            )
        if pairs:
            animation.pop(UNSAMPLED, None)
            animation["channels"] = [each | {"sampler": i} for i, (each, _) in enumerate(pairs)]
            animation["samplers"] = [sampler for _, sampler in pairs]
        elif changed:
            root["animations"][index] = {"name": animation.get("name", ""), UNSAMPLED: True}


def _by_target(
    scene: SceneModel, changed: Mapping[str, Keyframes | None]
) -> list[tuple[Json, Keyframes]]:
    found, weights = [], defaultdict[int, dict[int, Keyframes]](dict)
    for pointer, keys in changed.items():
        match, stored = PLAIN.fullmatch(pointer), scene.stored[pointer]
        if keys and match and match[3]:
            weights[int(match[1])][stored.slot] = keys
        elif keys and match:
            values = _one_way(keys.values) if stored.is_rotation else keys.values
            found.append(({"node": int(match[1]), "path": match[2]}, keys._replace(values=values)))
        elif keys:
            extensions = {"KHR_animation_pointer": {"pointer": pointer}}
            found.append(({"path": "pointer", "extensions": extensions}, keys))
    for node, moved in weights.items():
        target = {"node": node, "path": "weights"}
        found.append((target, _all_weights(scene, slots_of(scene, {"target": target}), moved)))
    return found


def _all_weights(scene: SceneModel, slots: list[int], moved: Mapping[int, Keyframes]) -> Keyframes:
    """Return the keys of the one channel that holds all of a node's weights."""
    times = np.unique(np.concatenate([keys.times for keys in moved.values()], dtype=np.float32))
    columns = []
    for slot in slots:
        own, values, mode = moved.get(slot) or ([0.0], [scene.initial[slot]], "STEP")
        held = (np.searchsorted(np.array(own, np.float32), times, "right") - 1).clip(0)
        columns.append(np.take(values, held) if mode == "STEP" else np.interp(times, own, values))
    is_step = all(keys.interpolation == "STEP" for keys in moved.values())
    return Keyframes(
        times.astype(float), np.transpose(columns).ravel(), "STEP" if is_step else "LINEAR"
    )


def _one_way(rotations: Samples) -> Samples:
    """Return quaternions of length 1, each on the side of the one before."""
    parts = np.ascontiguousarray(rotations.T, float)
    signs = np.where((parts[:, 1:] * parts[:, :-1]).sum(axis=0) < 0, -1.0, 1.0).cumprod()
    found: Samples = (parts * (np.r_[1.0, signs] / np.sqrt((parts * parts).sum(axis=0)))).T
    return found


def add_accessor(root: Json, values: ArrayLike, has_bounds: bool = False) -> int:
    """Add an accessor with a buffer of its own. It has floats, unless it is of bools or indices.

    The buffer is in memory, so only `without_geometry` can write the document as text.
    """
    rows = np.asarray(values)
    stored, component = {"b": ("<u1", 5121), "u": ("<u4", 5125)}.get(rows.dtype.kind, ("<f4", 5126))
    rows = rows.reshape(len(rows), -1).astype(stored)
    data = rows.tobytes()
    accessor: Json = {"componentType": component, "count": len(rows)}
    accessor["type"] = "SCALAR" if rows.shape[1] == 1 else f"VEC{rows.shape[1]}"
    if has_bounds:
        accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
    view = {"buffer": _append(root, "buffers", {IN_MEMORY: data, "byteLength": len(data)})}
    accessor["bufferView"] = _append(root, "bufferViews", view | {"byteLength": len(data)})
    return _append(root, "accessors", accessor)


def _append(root: Json, key: str, item: Json) -> int:
    root.setdefault(key, []).append(item)
    return len(root[key]) - 1
