"""Finds the cameras, lights, meshes and skins that the graphs name, by the nodes that have them."""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy

from ..diagnostics import Diagnostic
from ..formats.gltf.document import dig
from ..formats.gltf.exporting.matches import MISSING
from ..formats.gltf.exporting.ordering import array_at
from ..formats.gltf.read_only_properties import value_at
from ..formats.gltf.references import CAMERAS, LIGHTS
from .binding import NameBinding
from .refusals import Remedy, refusal
from .scene_file import LIGHT

KEYS = {CAMERAS: "camera", LIGHTS: LIGHT, "/meshes": "mesh", "/skins": "skin"}
"""The path in a node of its index into each collection."""


def fit_members(binding: NameBinding) -> Iterator[Diagnostic]:
    """Fill in the indices, and yield a refusal for each named member that is gone or merged."""
    source, target, scene = binding.source, binding.target, binding.scene
    for collection, key in KEYS.items():
        members, is_geometry = value_at(source.root, collection) or [], key in ("mesh", "skin")
        became: dict[int, set[int | None]] = defaultdict(set)
        users: dict[int, list[int]] = defaultdict(list)
        for node, own in enumerate(source.nodes):
            if (index := dig(own, key)) is not None:
                places = scene.contents.get(node, ()) if is_geometry else [binding.nodes[node]]
                found = {dig(target.nodes[each], key) for each in places if each != MISSING}
                users[index] += places
                became[index] |= found or {None}
        origins = defaultdict(set)
        for index, others in became.items():
            for other in others:
                origins[other].add(index)
        indices = scene.indices[collection] = [MISSING] * len(members)
        for index, member in enumerate(members):
            other = next(iter(became[index])) if len(became[index]) == 1 else None
            if other is not None and len(origins[other]) == 1:
                indices[index] = other
            elif not scene.names(collection, index):
                continue
            elif other is not None and key == "mesh":  # Equal meshes have become one.
                meshes = target.root["meshes"]
                indices[index] = len(meshes)
                meshes.append(deepcopy(meshes[other]))
                for each in users[index]:
                    target.nodes[each]["mesh"] = indices[index]
            elif became[index] or is_geometry:
                what = f"The {source.label(collection, index)} has been removed, split or merged."
                remedy = Remedy.STRUCTURE if is_geometry else Remedy.NODES
                yield refusal(what, remedy, f"{collection}/{index}")
            else:  # No node has it, so it only holds values.
                items = array_at(target.root, collection)
                indices[index] = len(items)
                items.append(deepcopy(member))
