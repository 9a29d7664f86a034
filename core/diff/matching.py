"""Tells which node, material or animation of one scene is which in another."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property

from ..pseudocode.labels import member_labels, member_users
from ..scene.model import NODES, SceneModel
from ..values import Value
from ..view.names import owner_of
from .tolerance import is_close

MATERIALS = "/materials"
COPY_SUFFIX = re.compile(r"\.\d{3}(?=/|#|\Z)")
"""What Blender adds to a name that is taken."""


class SceneMatch:
    """Pairs the members of an old and a new scene: by name, and else by place and values."""

    def __init__(self, old: SceneModel, new: SceneModel) -> None:
        self._scenes = old, new
        self._labels = member_labels(old), member_labels(new)
        self._values = _values_by_owner(old), _values_by_owner(new)
        self.forward: dict[str, str] = {}
        """The pointer in the new scene of each member of the old one that has a partner."""
        self.backward: dict[str, str] = {}
        for collection in sorted(old.names.keys() & new.names.keys(), key=NODES.__ne__):
            self._match(collection)
        self.labels = self._labels[0], self._new_labels()
        """The labels for each scene. Partners have the same one, and no others do."""

    def counterpart(self, pointer: str, is_old: bool = True) -> str | None:
        """Return what a pointer of one scene is in the other, or None if its owner is not there."""
        owner = owner_of(pointer)
        if owner not in self._labels[not is_old]:
            return pointer
        partner = (self.forward if is_old else self.backward).get(owner)
        return partner and partner + pointer[len(owner) :]

    def renamed(self) -> list[tuple[str, str]]:
        """Return the old pointer and new label of each member whose own name has changed."""
        return [
            (old, self._labels[1][new])
            for old, new in self.forward.items()
            if self._name(0, old) != self._name(1, new)
        ]

    def users(self, side: int, material: str) -> frozenset[str]:
        """Return the old scene's nodes that show a material of the old scene, 0, or the new, 1.

        A node that only the new scene has counts as its nearest ancestor that the old one has.
        """
        return frozenset(self._users[side].get(material, ()))

    @cached_property
    def _users(self) -> list[dict[str, set[str]]]:
        found: list[dict[str, set[str]]] = [defaultdict(set), defaultdict(set)]
        for side, scene in enumerate(self._scenes):
            for material, node in member_users(scene, MATERIALS):
                above = (f"{NODES}/{each}" for each in scene.ancestry(int(node.rpartition("/")[2])))
                known = filter(None, map(self.backward.get, above)) if side else above
                found[side][f"{MATERIALS}/{material}"].add(next(known, ""))
        return found

    def _name(self, side: int, pointer: str) -> str | None:
        collection, _, index = pointer.rpartition("/")
        return self._scenes[side].names[collection][int(index)]

    def _match(self, collection: str) -> None:
        old, new = self._scenes
        if collection == MATERIALS:  # An optimiser may drop the namesakes that no mesh has.
            self._pair(
                collection, lambda side, p: (self._name(side, p), self.users(side, p) or side)
            )
        self._pair(collection, lambda side, pointer: self._labels[side][pointer])
        members = [f"{collection}/{index}" for index in range(len(old.names[collection]))]
        has_same_order = old.names[collection] == new.names[collection] and (
            collection != NODES or [n.parent for n in old.nodes] == [n.parent for n in new.nodes]
        )
        # Namesakes are numbered by their values, so their labels may swap when one is edited.
        if has_same_order and not all(map(self._has_same_values, members)):
            self.forward.update(zip(members, members, strict=True))
            self.backward.update(zip(members, members, strict=True))
        self._pair(collection, lambda side, p: COPY_SUFFIX.sub("", self._labels[side][p]))
        self._pair(collection, lambda side, p: (self._name(side, p), self._rounded(side, p)))
        self._pair(collection, self._name)
        self._pair(collection, lambda side, p: (self._parent(side, p), self._rounded(side, p)))
        self._pair(collection, lambda side, p: (p, self._rounded(side, p)))

    def _pair(self, collection: str, key: Callable[[int, str], Hashable]) -> None:
        """Pair the members without a partner that are the only ones with their key."""
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, paired in enumerate((self.forward, self.backward)):
            for index in range(len(self._scenes[side].names[collection])):
                if (pointer := f"{collection}/{index}") not in paired:
                    groups[key(side, pointer)][side].append(pointer)
        for olds, news in groups.values():
            if len(olds) == len(news) == 1:
                self.forward[olds[0]], self.backward[news[0]] = news[0], olds[0]

    def _has_same_values(self, pointer: str) -> bool:
        if pointer not in self.forward:
            return False
        old, new = self._values[0][pointer], self._values[1][self.forward[pointer]]
        return all(is_close(old[k], new[k], k == "/rotation") for k in old.keys() & new.keys())

    def _rounded(self, side: int, pointer: str) -> str:
        values = self._values[side][pointer].values()
        parts = (x for each in values for x in (each if isinstance(each, tuple) else [each]))
        return repr([round(x, 3) + 0.0 for x in parts if x is not True])

    def _parent(self, side: int, pointer: str) -> str | None:
        """Return a node's parent, as the old scene knows it."""
        collection, _, index = pointer.rpartition("/")
        parent = self._scenes[side].nodes[int(index)].parent if collection == NODES else None
        if parent is None:
            return None
        return self.backward.get(f"{NODES}/{parent}", "") if side else f"{NODES}/{parent}"

    def _new_labels(self) -> dict[str, str]:
        old, new = self._labels
        taken = {(pointer.rpartition("/")[0], label) for pointer, label in old.items()}

        def label(pointer: str) -> str:
            if pointer in self.backward:
                return old[self.backward[pointer]]
            is_taken = (pointer.rpartition("/")[0], new[pointer]) in taken
            return f"{new[pointer]} (new)" if is_taken else new[pointer]

        return {pointer: label(pointer) for pointer in new}


def _values_by_owner(scene: SceneModel) -> dict[str, dict[str, Value]]:
    found: dict[str, dict[str, Value]] = defaultdict(dict)
    for pointer, stored in scene.stored.items():
        owner = owner_of(pointer)
        found[owner][pointer[len(owner) :]] = scene.initial[stored.slot]
    return found
