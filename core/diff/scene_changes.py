"""Finds the changes in a scene that could make the same logic behave differently."""

from collections.abc import Iterator
from itertools import islice

from ..pseudocode import SceneLabels, Statements
from ..scene.animation import Animation
from ..scene.model import ANIMATIONS, NODES, SceneModel
from ..scene.properties import StoredProperty
from ..scene_usage import ANY, bodies_of, changed_slots, handled_nodes, read_slots, used
from ..values import INT, REF, Value
from ..view.names import owner_of
from .matching import MATERIALS, SceneMatch
from .tolerance import is_close

DERIVED_FROM_TRANSFORMS = ("/matrix", "/globalMatrix")
MOST_CHANGES = 50


def scene_changes(old: Statements, new: Statements, match: SceneMatch) -> list[str]:
    """Return a line for each such change. Without any, equal logic behaves the same."""
    found: dict[str, None] = {}
    for is_old in (True, False):
        own, other = (old, new) if is_old else (new, old)
        found.update(dict.fromkeys(islice(_SceneUse(own, other, match, is_old), MOST_CHANGES)))
    return list(found)


class _SceneUse:
    """Compares all that one version's graph depends on with the other version's scene."""

    def __init__(self, own: Statements, other: Statements, match: SceneMatch, is_old: bool) -> None:
        self._statements, self._graph, self._match, self._is_old = own, own.graph, match, is_old
        self._scene, self._other = own.labels.scene, other.labels.scene
        self._labels = SceneLabels(self._scene, own.labels.members)
        self._other_labels = SceneLabels(self._other, other.labels.members)

    def __iter__(self) -> Iterator[str]:
        graph, scene = self._graph, self._scene
        handled = {*handled_nodes(graph, scene, "clicks"), *handled_nodes(graph, scene, "hovers")}
        # A computed index reaches a node without a partner only by way of another change.
        slots = {
            s
            for s in read_slots(graph, scene) | changed_slots(graph, scene)
            if self._counterpart(scene.pointers[s])
        }
        for slot in sorted(slots):
            yield from self._property(scene.pointers[slot])
        owners = dict.fromkeys(owner_of(scene.pointers[slot]) for slot in sorted(slots))
        for material in (each for each in owners if each.startswith(MATERIALS)):
            own = self._match.users(not self._is_old, material)
            if own != self._match.users(self._is_old, self._counterpart(material)):
                yield f"{self._labels.member(material)} is on other meshes"
        nodes = {index for index, node in enumerate(scene.nodes) if node.translation in slots}
        flagged = {n for each in scene.flags.values() for n, slot in each.items() if slot in slots}
        tops = [n for n in handled | flagged if not handled & {*islice(scene.ancestry(n), 1, None)}]
        nodes.update(scene.subtree(*tops), *map(scene.ancestry, handled | flagged))
        for node in sorted(nodes):
            yield from self._node(node)
        if any(node.usage.starts_animations for node in graph.nodes):
            yield from self._animations()
        yield from self._bodies()
        yield from self._fixed_values()
        yield from self._computed_indices()

    def _counterpart(self, pointer: str) -> str:
        return self._match.counterpart(pointer, self._is_old) or ""

    def _missing(self, pointer: str) -> str:
        return f"{self._labels.pointer(pointer)} is {'gone' if self._is_old else 'new'}"

    def _changed(self, pointer: str, own: Value, other: Value) -> str:
        texts = self._labels.value(own), self._other_labels.value(other)
        old, new = texts if self._is_old else texts[::-1]
        return f"{self._labels.pointer(pointer)} was {old}, and is {new}"

    def _property(self, pointer: str) -> Iterator[str]:
        own, other = self._scene.stored[pointer], self._other.stored.get(self._counterpart(pointer))
        if other is None:
            yield self._missing(pointer)
        elif not is_close(a := self._scene.initial[own.slot], b := self._other.initial[other.slot]):
            yield self._changed(pointer, a, b)

    def _node(self, index: int) -> Iterator[str]:
        pointer, scene, other = f"{NODES}/{index}", self._scene, self._other
        if not (partner := self._counterpart(pointer)):
            yield self._missing(pointer)
            return
        place, name = int(partner.rpartition("/")[2]), self._labels.member(pointer)
        own, theirs = scene.nodes[index], other.nodes[place]
        parent = None if own.parent is None else self._counterpart(f"{NODES}/{own.parent}")
        if parent != (None if theirs.parent is None else f"{NODES}/{theirs.parent}"):
            yield f"{name} has another parent"
        if (index in scene.shown) != (place in other.shown):
            yield f"{name} is in the default scene of only one version"
        if own.has_mesh != theirs.has_mesh:
            yield f"{name} has a mesh in only one version"
        if not is_close(own.basis, theirs.basis):
            yield f"{name} has another matrix"
        for flag in scene.flags:
            if _flag(scene, flag, index) != _flag(other, flag, place):
                yield f"{name} starts as {flag} in only one version"

    def _animations(self) -> Iterator[str]:
        for reference, clip in self._scene.animations.items():
            other = self._other.animations.get(self._counterpart(reference))
            if other is None:
                yield self._missing(reference)
                continue
            own = {self._counterpart(k): v for k, v in _channels(self._scene, clip).items()}
            theirs = _channels(self._other, other)
            if own.keys() != theirs.keys() or not all(is_close(own[k], theirs[k]) for k in own):
                yield f"{self._labels.member(reference)} has other keyframes"

    def _bodies(self) -> Iterator[str]:
        """Compare the rigid bodies. Their order counts, since the engine's results depend on it."""
        own, other = bodies_of(self._graph, self._scene), bodies_of(self._graph, self._other)
        if own and other and own.gravity != other.gravity:
            yield "the gravity is different"
        elif own and own != other:
            yield "the rigid bodies are set up differently"

    def _fixed_values(self) -> Iterator[str]:
        """Compare the read-only properties that the graph reads, such as a clip's length."""
        for pattern in used(self._graph, "reads"):
            if pattern.endswith(DERIVED_FROM_TRANSFORMS):
                continue
            collection, star, rest = pattern.partition(f"/{ANY}")
            if star and (ANY in rest or collection not in self._scene.names):
                yield f"{self._labels.pointer(pattern)} cannot be compared"
                continue
            indices = range(len(self._scene.names[collection])) if star else ()
            for pointer in [f"{collection}/{each}{rest}" for each in indices] or [pattern]:
                found = self._scene.find(pointer)
                if found is None or isinstance(found, StoredProperty) or not found.is_fixed:
                    continue
                own = self._scene.fixed_value(pointer, found.type)
                other = self._other.fixed_value(self._counterpart(pointer), found.type)
                is_reference = found.type == REF and own
                if not is_close(self._counterpart(own) if is_reference else own, other):
                    yield self._changed(pointer, own, other)

    def _computed_indices(self) -> Iterator[str]:
        """Notice where an index that the graph computes means something else in the other scene."""
        values = self._statements.expressions
        for index, node in enumerate(self._graph.nodes):
            if node.op == "adapter/animationAt" and not self._keeps_indices(ANIMATIONS):
                yield "the animations are numbered differently"
            if ANY not in (node.usage.property or ""):
                continue
            collection = (node.usage.property or "").partition(f"/{ANY}")[0]
            for name, type_ in node.config["pointer"].parameters:
                is_number = type_ == INT and not values.indices.of_input(index, name)
                if is_number and not self._keeps_indices(collection):
                    yield f"the {collection.rpartition('/')[2]} are numbered differently"

    def _keeps_indices(self, collection: str) -> bool:
        members = (f"{collection}/{i}" for i in range(len(self._scene.names.get(collection, ()))))
        return all(self._counterpart(each) == each for each in members)


def _flag(scene: SceneModel, flag: str, node: int) -> bool:
    slot = scene.flags[flag].get(node)
    return slot is None or bool(scene.initial[slot])


def _channels(scene: SceneModel, clip: Animation) -> dict[str, Value]:
    """Return the interpolation, times and values of each channel, by its pointer."""
    return {
        scene.pointers[each.target.slot]: (
            each.interpolation,
            tuple(times.tolist()),
            tuple(each.values.ravel().tolist()),
        )
        for times, channels in clip.tracks
        for each in channels
    }
