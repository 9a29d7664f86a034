"""Names for a scene's objects and for values, which stay the same when a file is renumbered."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import isfinite

from ..scene.model import ANIMATIONS, NODES, SceneModel
from ..values import INT, NULL, Value, to_text
from ..view.names import NOISE, owner_of

PLAIN_NAME = re.compile(r"[^\W\d][\w/#]*")
KEYWORDS = frozenset(("true", "false", "null", "event", "NaN", "Infinity"))
LONGEST_PREFIX = 60
HOLDERS = {
    "/meshes": "mesh",
    "/cameras": "camera",
    "/extensions/KHR_lights_punctual/lights": "extensions/KHR_lights_punctual/light",
}
"""For a collection, where a node has the index of its member."""


def kind_of(collection: str) -> str:
    """Return the word for one member of a collection: `/materials` holds a material."""
    plural = collection.rpartition("/")[2]
    return "mesh" if plural == "meshes" else plural.removesuffix("s")


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def member_labels(scene: SceneModel) -> dict[str, str]:
    """Return a label for each node, material and so on by its pointer, unique in its collection.

    In front of a name that is shared comes the label of the node's parent, or of a node that uses
    the material, mesh or animation. What is still alike is numbered in the order of its values.
    """
    values: dict[str, list[float]] = defaultdict(list)
    for pointer, found in scene.stored.items():
        value = scene.initial[found.slot]
        if value is not True:  # Most files leave out a flag that is on.
            parts = value if isinstance(value, tuple) else (value,)
            values[owner_of(pointer)] += (round(x, 3) if x == x else 0 for x in parts)
    labels: dict[str, str] = {}
    for collection in sorted(scene.names, key=NODES.__ne__):
        names = scene.names[collection]
        counts = Counter(names)
        taken = {name for name in names if name and counts[name] == 1}
        unnamed = "node" if collection == NODES else "unnamed"
        users: dict[int, list[str]] = defaultdict(list)
        if collection != NODES and len(taken) < len(names):
            for member, node in member_users(scene, collection):
                users[member].append(labels[node])
        for level in _levels(scene) if collection == NODES else [range(len(names))]:
            alike: dict[str, list[str]] = defaultdict(list)
            for index in level:
                name, pointer = names[index], f"{collection}/{index}"
                if name and counts[name] == 1:
                    labels[pointer] = name
                    continue
                if collection == NODES and (parent := scene.nodes[index].parent) is not None:
                    users[index] = [labels[f"{NODES}/{parent}"]]
                prefix = f"{min(users[index])}/" if users[index] else ""
                alike[prefix[-LONGEST_PREFIX:] + (name or unnamed)].append(pointer)
            for stem, pointers in alike.items():
                pointers.sort(key=values.__getitem__)
                labels.update(zip(pointers, _numbered(stem, len(pointers), taken), strict=True))
    return labels


def member_users(scene: SceneModel, collection: str) -> Iterator[tuple[int, str]]:
    """Yield the indices in a collection, each with the pointer of a node that it belongs to."""
    if collection == ANIMATIONS:
        for reference, clip in scene.animations.items():
            owners = {owner_of(scene.pointers[slot]) for slot in clip.slots}
            index = int(reference.rpartition("/")[2])
            yield from ((index, each) for each in owners if each.startswith(f"{NODES}/"))
    for node in (f"{NODES}/{index}" for index in range(len(scene.nodes))):
        if collection in HOLDERS:
            yield scene.fixed_value(f"{node}/{HOLDERS[collection]}", INT), node
        elif collection == "/materials":
            primitives = f"/meshes/{scene.fixed_value(f'{node}/mesh', INT)}/primitives"
            for place in range(scene.fixed_value(f"{primitives}.length", INT) or 0):
                yield scene.fixed_value(f"{primitives}/{place}/material", INT), node


def _levels(scene: SceneModel) -> Iterable[list[int]]:
    """Yield the roots, then their children, and so on."""
    level = [index for index, node in enumerate(scene.nodes) if node.parent is None]
    while level:
        yield level
        level = [child for node in level for child in scene.children[node]]


def _numbered(stem: str, count: int, taken: set[str]) -> list[str]:
    """Return some labels that are not taken, and take them."""
    labels = [stem] if count == 1 and stem not in taken else []
    number = 0
    while len(labels) < count:
        number += 1
        if f"{stem}#{number}" not in taken:
            labels.append(f"{stem}#{number}")
    taken.update(labels)
    return labels


class SceneLabels:
    """Spells pointers and values. If `is_exact`, no two different ones are spelled alike."""

    def __init__(
        self, scene: SceneModel, members: Mapping[str, str] | None = None, is_exact: bool = False
    ) -> None:
        self.scene, self.is_exact = scene, is_exact
        self.members = member_labels(scene) if members is None else members

    def name(self, text: str) -> str:
        """Return a name from the asset, in quotes unless it is one plain word."""
        is_plain = PLAIN_NAME.fullmatch(text) and text not in KEYWORDS and not self.is_exact
        return text if is_plain else quoted(text)

    def member(self, pointer: str) -> str:
        """Return the name of a node, such as `Door`, or of another thing: `material Oak`."""
        collection, _, index = pointer.rpartition("/")
        if pointer not in self.members:
            return f"missing {kind_of(collection)} {index}"
        name = self.name(self.members[pointer])
        return name if collection == NODES else f"{kind_of(collection)} {name}"

    def pointer(self, pointer: str) -> str:
        """Return a pointer with names: `/nodes/3/rotation` is `Door.rotation`."""
        owner = owner_of(pointer)
        if owner.rpartition("/")[0] not in self.scene.names:
            return self.path(pointer).removeprefix(".") or quoted(pointer)
        return self.member(owner) + self.path(pointer[len(owner) :])

    def path(self, path: str) -> str:
        """Return a part of a pointer that begins with a slash, without its extensions' names."""
        keys = (path if self.is_exact else NOISE.sub("", path)).split("/")[1:]
        return "".join(f"[{key}]" if key.isdecimal() else f".{self.name(key)}" for key in keys)

    def value(self, value: Value, is_text: bool = False) -> str:
        """Return a constant. With `is_text`, a string is a reference only if it names a member."""
        if isinstance(value, tuple):
            return f"({', '.join(self.value(each, is_text) for each in value)})"
        if isinstance(value, str):
            if value in self.members or (value.startswith("/") and not is_text):
                return self.pointer(value)
            return "null" if value == NULL and not is_text else quoted(value)
        if isinstance(value, float) and isfinite(value):
            if self.is_exact:
                return repr(value)
            return to_text(value + 0.0 if value.is_integer() else float(f"{value:.6g}"))
        return to_text(value)
