"""Gives an exported file the extensions that Blender has dropped and that the graphs use."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import cache
from typing import NamedTuple

from ....values import as_int
from ..document import EXTENSION, Json
from ..extension_data import KEPT_VIEW, extensions_of, objects_within
from ..properties import FLAGS, PHYSICS, SHAPES
from ..read_only_properties import value_at
from .graph_fitting import GraphFit, fit_graph

HELD_MATERIALS = "anisotropy clearcoat emissive_strength ior pbrSpecularGlossiness sheen specular"
HELD_MATERIALS += " transmission unlit variants volume"
HELD = {
    EXTENSION,
    *FLAGS.values(),
    *(f"KHR_materials_{name}" for name in HELD_MATERIALS.split()),
    *("KHR_lights_punctual", "EXT_mesh_gpu_instancing", PHYSICS, SHAPES),
}
"""The extensions that the scene in Blender stands for, so that the stored ones are out of date."""
COMPANIONS = {"KHR_audio_graph": "KHR_audio_emitter"}
"""An extension that changes what another does, and so is kept with it."""
AUDIO_KEYS = {"audio": "audio", "source": "sources", "sources": "sources"}
AUDIO_KEYS |= {"emitter": "emitters", "emitters": "emitters"}
INDEX_KEYS: Mapping[str, Mapping[str, str]] = {
    "KHR_audio_emitter": AUDIO_KEYS,
    "KHR_audio_graph": AUDIO_KEYS,
    "EXT_lights_ies": {"light": "lights"},
}
"""The extensions whose layout is known. For each key that holds indices, the array that they go
into, in the root's object of that extension or of its companion.
"""
CORE_INDEX = re.compile(
    r"(?i)(node|mesh|skin|camera|material|animation|accessor|image|texture)(e?s)?\Z"
)
"""The end of a key that, in an extension of unknown layout, is taken to index a core array."""
NAMED = re.compile(r"/extensions/([^/]+)")


class _ExtensionOwner(NamedTuple):
    """One object of an extension in the source, and the file's object that it belongs on."""

    content: object
    holder: Json


def keep_extensions(
    root: Json,
    source: Json,
    graphs: Sequence[Json],
    nodes: Sequence[int],
    materials: Sequence[int],
    add_view: Callable[[int], int],
) -> list[str]:
    """Copy into `root` the extensions of a stored `source` that its graphs use and `root` lacks.

    `nodes` and `materials` give the file's index for each of the source's, or -1. `add_view` gives
    the file's buffer view for one of the source's. Where another asset has brought the same
    extension, this one's items are appended, and `graphs` are renumbered in place to match.

    Returns the names of the source's extensions that the file lacks, wholly or in part.
    """
    keeper = _ExtensionKeeper(root, source, nodes, materials, cache(add_view))
    if not keeper.places:
        return []
    used = {name for graph in graphs for name in extensions_named_in(graph)}
    lost = []
    for name in sorted(keeper.places, key=lambda each: each in COMPANIONS):
        companion = COMPANIONS.get(name)
        is_wanted = name in used or companion in keeper.kept
        if keeper.is_exported(name):
            continue
        if not is_wanted or companion in lost or not keeper.keep(name):
            lost.append(name)
    if keeper.indices:
        for graph in graphs:
            graph.update(fit_graph(graph, GraphFit(keeper.indices, keeper.lengths)))
    return sorted(lost)


def extensions_named_in(graph: Json) -> Iterator[str]:
    """Yield the extensions that a graph's declarations, pointers and references name."""
    for each in objects_within(graph):
        if isinstance(each.get("extension"), str):
            yield each["extension"]
        match each.get("value"):
            case [str(text)] if text.startswith("/"):
                yield from NAMED.findall(text)


def _is_index(value: object) -> bool:
    """Whether a value is a whole number, or an array of them at any depth."""
    if isinstance(value, list):
        return bool(value) and all(map(_is_index, value))
    return type(value) is int


def _shifted(value: object, offset: int) -> object:
    if isinstance(value, list):
        return [_shifted(each, offset) for each in value]
    return value + offset if isinstance(value, int) else value


def _drop_textures(content: object) -> bool:
    """Remove an extension's textures, which a stored copy lacks. Says whether it had any."""
    found = [
        (owner, key)
        for owner in objects_within(content)
        for key, info in owner.items()
        if key.endswith("Texture") and isinstance(info, dict)
    ]
    for owner, key in found:
        del owner[key]
    return bool(found)


class _ExtensionKeeper:
    def __init__(
        self,
        root: Json,
        source: Json,
        nodes: Sequence[int],
        materials: Sequence[int],
        add_view: Callable[[int], int],
    ) -> None:
        self._root, self._source, self._add_view = root, source, add_view
        self._has_same_nodes = list(nodes) == list(range(len(nodes)))
        self.kept: set[str] = set()
        self.indices: dict[str, range] = {}
        """By the pointer of an extension's array: the file's indices of the source's items."""
        self.lengths: dict[str, int] = {}
        self._scene = value_at(root, f"/scenes/{root.get('scene', 0)}")
        pairs = [(source, root)]
        pairs += [(value_at(source, f"/scenes/{as_int(source.get('scene', 0))}"), self._scene)]
        for key, indices in (("nodes", nodes), ("materials", materials)):
            own = zip(source.get(key, ()), indices, strict=False)
            pairs += [(each, root[key][index]) for each, index in own if index >= 0]
        self.places: dict[str, list[_ExtensionOwner]] = defaultdict(list)
        for each, holder in pairs:
            for name, content in extensions_of(each).items():
                if name not in HELD and holder is not None:
                    self.places[name].append(_ExtensionOwner(content, holder))

    def is_exported(self, name: str) -> bool:
        """Whether the file has an extension on each of the source's nodes and materials that do."""
        own = [each for each in self.places[name] if not self._is_shared(each.holder)]
        return bool(own) and all(name in extensions_of(each.holder) for each in own)

    def keep(self, name: str) -> bool:
        """Copy an extension if that can be done right. Says whether all of it is in the file."""
        places = [
            _ExtensionOwner(deepcopy(content), holder)
            for content, holder in self.places[name]
            if self._is_shared(holder) or name not in extensions_of(holder)
        ]
        lost_textures = _drop_textures([each.content for each in places])
        if not all(self._can_keep(name, each) for each in places):
            return False
        self._note_arrays(name)
        for content, holder in places:
            self._renumber(name, content)
            present = holder.setdefault("extensions", {}).setdefault(name, content)
            if present is not content and name in INDEX_KEYS and isinstance(content, dict):
                for key, part in content.items():
                    if isinstance(part, list):
                        present[key] = [*present.get(key, ()), *part]
        self.kept.add(name)
        if name not in self._root.setdefault("extensionsUsed", []):
            self._root["extensionsUsed"].append(name)
        return not lost_textures

    def _is_shared(self, holder: Json) -> bool:
        """Whether other assets put their extensions on an object too."""
        return holder is self._root or holder is self._scene

    def _can_keep(self, name: str, place: _ExtensionOwner) -> bool:
        is_known, present = name in INDEX_KEYS, extensions_of(place.holder).get(name)
        # Two assets cannot share an unknown extension's objects, since a graph may write to them.
        if present is not None and not (is_known or present == place.content == {}):
            return False
        for owner in objects_within(place.content):
            view = f"/bufferViews/{owner.get('bufferView')}/extras/{KEPT_VIEW}"
            if "bufferView" in owner and not value_at(self._source, view):
                return False
            if "uri" in owner and not re.match("data:|https?://", str(owner["uri"])):
                return False
            if not is_known and any(self._is_stale_index(*each) for each in owner.items()):
                return False
        return True

    def _is_stale_index(self, key: str, value: object) -> bool:
        found = CORE_INDEX.search(key) if _is_index(value) else None
        return found is not None and not (found[1].lower() == "node" and self._has_same_nodes)

    def _note_arrays(self, name: str) -> None:
        """Note where the items of a known extension's arrays will be in the file."""
        present = extensions_of(self._root).get(name) if name in INDEX_KEYS else None
        for key, items in present.items() if isinstance(present, dict) else ():
            pointer = f"/extensions/{name}/{key}"
            if isinstance(items, list) and isinstance(own := value_at(self._source, pointer), list):
                self.indices[pointer] = range(len(items), len(items) + len(own))
                self.lengths[pointer] = len(own)

    def _renumber(self, name: str, content: object) -> None:
        keys, arrays = INDEX_KEYS.get(name, {}), f"/extensions/{COMPANIONS.get(name, name)}"
        for owner in objects_within(content):
            if "bufferView" in owner:
                owner["bufferView"] = self._add_view(owner["bufferView"])
            for key in owner.keys() & keys.keys():
                if (moved := self.indices.get(f"{arrays}/{keys[key]}")) and _is_index(owner[key]):
                    owner[key] = _shifted(owner[key], moved.start)
