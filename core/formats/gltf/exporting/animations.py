"""Adds the animations that graphs play to an exported file."""

import re
from collections.abc import Iterator
from copy import deepcopy

from ....scene.model import ANIMATIONS, NODES
from ..document import Json, dig
from ..properties import UNSAMPLED
from ..read_only_properties import value_at
from .initial_values import NEEDS_PARENT
from .matches import MISSING, GraphScene
from .ordering import POINTER

WEIGHTS = re.compile(r"/nodes/([0-9]+)(/weights(?:/[0-9]+)?)")


def add_animations(root: Json, scenes: list[GraphScene]) -> None:
    """Put imported animations before the exporter's, so that they keep their indices."""
    exported = root.pop("animations", [])
    imported = [each for each in scenes if each.imported.get(ANIMATIONS)]
    animations = root["animations"] = []
    for scene in imported:
        _add(root, scene)
    animations += exported
    for scene in (each for each in scenes if not each.imported.get(ANIMATIONS)):
        _add(root, scene)


def _add(root: Json, scene: GraphScene) -> None:
    accessors: dict[int, int] = {}
    own = [_fitted(root, scene, each, accessors) for each in scene.source.get("animations", ())]
    indices = scene.indices[ANIMATIONS] = []
    for index, animation in enumerate(own):
        indices.append(len(root["animations"]) if animation else MISSING)
        # An animation that is gone keeps its place with a copy of a later one.
        later = (each | {"name": "Unused"} for each in own[index:] if each)
        if item := animation or (index < scene.imported.get(ANIMATIONS, 0) and next(later, None)):
            root["animations"].append(item)


def _fitted(root: Json, scene: GraphScene, own: Json, accessors: dict[int, int]) -> Json | None:
    """Return an animation with the file's indices, or None if nothing of it is left."""
    if UNSAMPLED in own or scene.samples is None:
        return None
    given = own.get("channels", ())
    channels = [c | {"target": t} for c in given for t in fitted_targets(root, scene, c["target"])]
    used = sorted({int(each["sampler"]) for each in channels})
    kept, ranks = [dict(own["samplers"][each]) for each in used], {x: i for i, x in enumerate(used)}
    for channel in channels:
        channel["sampler"] = ranks[int(channel["sampler"])]
    for sampler, key in ((each, key) for each in kept for key in ("input", "output")):
        if (index := int(sampler[key])) not in accessors:
            if "bufferView" not in scene.source["accessors"][index]:
                return None
            accessors[index] = copy_accessor(root, scene, index)
        sampler[key] = accessors[index]
    return own | {"channels": channels, "samplers": kept} if channels else None


def copy_accessor(root: Json, scene: GraphScene, index: int) -> int:
    """Add one of the source's accessors to the file, and return its index there."""
    accessor, accessors = scene.source["accessors"][index], root.setdefault("accessors", [])
    start = scene.source["bufferViews"][accessor["bufferView"]]["byteOffset"]
    accessors.append(accessor | {"bufferView": scene.samples, "byteOffset": start})
    return len(accessors) - 1


def fitted_targets(root: Json, scene: GraphScene, target: Json) -> Iterator[Json]:
    """Yield what a channel's target has become in the file, if anything."""
    if (pointer := dig(target, f"{POINTER}/pointer")) is not None:
        for placed in _fitted_pointers(root, scene, str(pointer)):
            target = deepcopy(target)
            dig(target, POINTER)["pointer"] = placed
            yield target
    elif target.get("path") == "weights":
        yield from (target | {"node": each} for each in _morphing(root, scene, int(target["node"])))
    elif "node" in target and (node := scene.indices[NODES][int(target["node"])]) != MISSING:
        yield target | {"node": node}


def _fitted_pointers(root: Json, scene: GraphScene, pointer: str) -> Iterator[str]:
    """Yield those of the file. It lacks what a light or camera had before it changed its type."""
    if match := WEIGHTS.fullmatch(pointer):
        yield from (f"{NODES}/{each}{match[2]}" for each in _morphing(root, scene, int(match[1])))
        return
    for placed in scene.everywhere_in_file(pointer):
        within = placed.rpartition("/")[0]
        if not within.endswith(NEEDS_PARENT) or value_at(root, within) is not None:
            yield placed


def _morphing(root: Json, scene: GraphScene, index: int) -> Iterator[int]:
    """Yield the file's nodes that have the morph targets of one of the graph's."""
    for node in scene.contents.get(index, ()):
        if value_at(root, f"/meshes/{root['nodes'][node].get('mesh')}/primitives/0/targets"):
            yield node
