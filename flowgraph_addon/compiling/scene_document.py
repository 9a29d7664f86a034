"""The glTF that describes a program's scene while it is being mapped."""

import json
from collections.abc import Hashable, Mapping
from functools import cached_property

from ...core.formats.gltf.document import Json
from ...core.formats.gltf.exporting.ordering import array_at
from ...core.formats.gltf.properties import FLAGS, PHYSICS, TRS
from ...core.formats.gltf.read_only_properties import DocumentStructure
from ...core.formats.gltf.references import OWNER
from ...core.maths.matrix import decompose
from ...core.scene.model import NODES
from ...core.values import as_int
from ..scene_map.coordinates import Transform
from ..storage.sources import load_source, parse_source

EMPTY = '{"asset":{"version":"2.0"}}'


class SceneDocument:
    """A stored source with changes. It is parsed only if there are any."""

    def __init__(self, source: str, added: Mapping[tuple[str, Hashable], int]) -> None:
        """`added` has the indices that an earlier document of the same run gave."""
        self._source, self.is_changed = source, False
        self.imported = load_source(source)
        model = self.imported.scene
        self.parents = [each.parent for each in model.nodes]
        self._is_moved = False
        self._orphans = {i for i, each in enumerate(self.parents) if each is None} - model.shown
        self.added = dict(added)
        for (collection, _), index in added.items():
            self._grow(collection, index + 1)

    @cached_property
    def root(self) -> Json:
        """The JSON, to read. Use `changed` to change it."""
        return parse_source(self._source)

    def changed(self) -> Json:
        self.is_changed = True
        return self.root

    @property
    def came_with_bodies(self) -> bool:
        """Whether the file that the source was made from had rigid bodies."""
        return PHYSICS in self._source and DocumentStructure(self.root).has_physics()

    def item(self, collection: str, index: int) -> Json:
        """Return a node, material or the like, to change it."""
        return array_at(self.changed(), collection)[index]

    def add(self, collection: str, identity: Hashable) -> int:
        """Return the index of an item, which starts empty. One identity always has one index."""
        if (collection, identity) not in self.added:
            index = self.added[collection, identity] = len(array_at(self.changed(), collection))
            self._grow(collection, index + 1)
        return self.added[collection, identity]

    def set_parent(self, node: int, parent: int | None) -> None:
        """Put a node under another, or at the top of the scene."""
        if self.parents[node] != parent or node in self._orphans:
            self.parents[node], self._is_moved = parent, True
            self._orphans.discard(node)

    def leave_out(self, node: int) -> None:
        """Take a node out of the scene. It keeps its index."""
        if node not in self._orphans:
            self.set_parent(node, None)
            self._orphans.add(node)
            self._is_moved = True

    def set_transform(self, node: int, transform: Transform) -> None:
        item = self.item(NODES, node)
        item.pop("matrix", None)
        item.update(zip(TRS, map(list, transform), strict=True))

    def split_matrix(self, node: int) -> None:
        """Give a node that has a matrix a translation, rotation and scale instead."""
        nodes = self.imported.scene.nodes
        if node < len(nodes) and nodes[node].basis and "matrix" in self.root["nodes"][node]:
            self.set_transform(node, Transform(*decompose(self.root["nodes"][node]["matrix"])))

    def set_flag(self, node: int, flag: str, is_on: bool) -> None:
        self.use_flag(flag)
        self.item(NODES, node).setdefault("extensions", {})[FLAGS[flag]] = {flag: is_on}

    def use_flag(self, flag: str) -> None:
        """Let every node have a flag."""
        if FLAGS[flag] not in (used := self.root.get("extensionsUsed") or []):
            self.changed()["extensionsUsed"] = [*used, FLAGS[flag]]

    def provide(self, pointer: str) -> None:
        """Make a property exist that a node or an imported material can have."""
        match = OWNER.match(pointer)
        if match is None or self.imported.scene.find(pointer):
            return
        *within, key = pointer[match.end() :].split("/")
        is_known = match[2].isdecimal() and int(match[2]) < len(array_at(self.root, match[1]))
        if key in FLAGS:
            self.use_flag(key)
        elif is_known and match[1] == NODES and key in TRS:
            self.split_matrix(int(match[2]))
        elif is_known and match[1] == "/materials" and "Texture" not in pointer:
            owner = self.item(match[1], int(match[2]))
            for name in within[1:]:
                owner = owner.setdefault(name, {})

    def finish(self) -> None:
        """Write the hierarchy into the JSON. Children keep their order."""
        if not self._is_moved:
            return
        root, self._is_moved = self.changed(), False
        children: dict[int | None, dict[int, None]] = {}
        for node, parent in enumerate(self.parents):
            if node not in self._orphans:
                children.setdefault(parent, {})[node] = None
        scenes = root["scenes"] = root.get("scenes") or [{}]
        owners: list[tuple[int | None, Json, str]] = [
            (index, each, "children") for index, each in enumerate(root["nodes"])
        ]
        owners.append((None, scenes[as_int(root.get("scene", 0)) or 0], "nodes"))
        for index, owner, key in owners:
            own = children.get(index, {})
            kept = [each for each in owner.pop(key, ()) if each in own]
            if own:
                owner[key] = list(dict.fromkeys([*kept, *own]))

    def text(self) -> str:
        return json.dumps(self.root, separators=(",", ":")) if self.is_changed else self._source

    def _grow(self, collection: str, length: int) -> None:
        items = array_at(self.changed(), collection)
        for index in range(len(items), length):
            items.append({})
            if collection == NODES:
                self.parents.append(None)
                self._orphans.add(index)
