"""Replaces channels of a document's animations."""

import base64
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ....scene.model import SceneModel
from ....values import Value
from ..animations import slots_of
from ..document import Json
from ..properties import UNSAMPLED

PLAIN = re.compile(r"/nodes/(\d+)/(translation|rotation|scale|weights)(/\d+)?")


class Keyframes(NamedTuple):
    times: Sequence[float]
    values: Sequence[Value]
    interpolation: str


def rekey(
    root: Json, scene: SceneModel, changes: Mapping[int, Mapping[int, Keyframes | None]]
) -> None:
    """By animation and slot, the new keys, or None to drop the channel."""
    for index, changed in changes.items():
        animation = root["animations"][index]
        old = animation.get("samplers", ())
        kept = [
            c
            for c in animation.get("channels", ())
            if changed.keys().isdisjoint(slots_of(scene, c))
        ]
        pairs = [(channel, old[int(channel["sampler"])]) for channel in kept]
        for target, keys in _by_target(scene, index, changed):
            sampler = {
                "input": _accessor(root, keys.times, True),
                "interpolation": keys.interpolation,
            }
            pairs.append(({"target": target}, sampler | {"output": _accessor(root, keys.values)}))
        if pairs:
            animation.pop(UNSAMPLED, None)
            animation["channels"] = [each | {"sampler": i} for i, (each, _) in enumerate(pairs)]
            animation["samplers"] = [sampler for _, sampler in pairs]


def _by_target(
    scene: SceneModel, index: int, changed: Mapping[int, Keyframes | None]
) -> list[tuple[Json, Keyframes]]:
    found, weights = [], defaultdict[int, dict[int, Keyframes]](dict)
    for slot, keys in changed.items():
        pointer = scene.pointers[slot]
        match = PLAIN.fullmatch(pointer)
        if keys and match and match[3]:
            weights[int(match[1])][slot] = keys
        elif keys and match:
            is_rotation = scene.stored[pointer].is_rotation
            target: Json = {"node": int(match[1]), "path": match[2]}
            found.append(
                (target, keys._replace(values=_one_way(keys.values)) if is_rotation else keys)
            )
        elif keys:
            extensions = {"KHR_animation_pointer": {"pointer": pointer}}
            found.append(({"path": "pointer", "extensions": extensions}, keys))
    for node, moved in weights.items():
        target = {"node": node, "path": "weights"}
        found.append(
            (target, _all_weights(scene, index, slots_of(scene, {"target": target}), moved))
        )
    return found


def _all_weights(
    scene: SceneModel, index: int, slots: list[int], moved: Mapping[int, Keyframes]
) -> Keyframes:
    """One channel holds them all, so those that have not changed are sampled along."""
    times = sorted({time for keys in moved.values() for time in keys.times})
    is_step = all(keys.interpolation == "STEP" for keys in moved.values())
    original, pose, rows = scene.animations.get(f"/animations/{index}"), list(scene.initial), []
    for time in times:
        if original:
            original.apply(min(time, original.max_time), pose)
        for slot, (own, values, mode) in moved.items():
            held = values[max(int(np.searchsorted(own, time, "right")) - 1, 0)]
            pose[slot] = held if mode == "STEP" else np.interp(time, own, values)
        rows += [pose[slot] for slot in slots]
    return Keyframes(times, rows, "STEP" if is_step else "LINEAR")


def _one_way(rotations: Sequence[Value]) -> Any:
    """Of length 1, each on the side of the one before."""
    rows = np.array(rotations)
    signs = np.where((rows[1:] * rows[:-1]).sum(axis=1) < 0, -1.0, 1.0).cumprod()
    return rows * np.r_[1.0, signs][:, None] / np.linalg.norm(rows, axis=1, keepdims=True)


def _accessor(root: Json, values: Sequence[Value], has_bounds: bool = False) -> int:
    rows = np.array(values).reshape(len(values), -1)
    is_bool = rows.dtype == bool
    rows = rows.astype("<u1" if is_bool else "<f4")
    data = rows.tobytes()
    uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    accessor: Json = {"componentType": 5121 if is_bool else 5126, "count": len(rows)}
    accessor["type"] = "SCALAR" if rows.shape[1] == 1 else f"VEC{rows.shape[1]}"
    if has_bounds:
        accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
    view = {"buffer": _append(root, "buffers", {"uri": uri, "byteLength": len(data)})}
    accessor["bufferView"] = _append(root, "bufferViews", view | {"byteLength": len(data)})
    return _append(root, "accessors", accessor)


def _append(root: Json, key: str, item: Json) -> int:
    root.setdefault(key, []).append(item)
    return len(root[key]) - 1
