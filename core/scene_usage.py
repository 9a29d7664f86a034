"""What a graph may do to its scene, as far as can be told without running it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, product, takewhile
from operator import attrgetter
from typing import TYPE_CHECKING

from .graph import PHYSICS, Constant, Graph, Node
from .scene.model import ANIMATIONS, NODES, SceneModel
from .values import INT

if TYPE_CHECKING:
    from .scene.rigid_bodies import SceneBodies

ANY = "*"
INDEX = re.compile(r"[0-9]+")


class PointerPatterns:
    """A set of pointers in which `*` stands for an index that is computed during play."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = dict.fromkeys(patterns)
        self._endings = {pattern.rpartition("/")[2] for pattern in self._patterns}

    def __iter__(self) -> Iterator[str]:
        return iter(self._patterns)

    def __contains__(self, pointer: str) -> bool:
        if pointer.rpartition("/")[2] not in self._endings and ANY not in self._endings:
            return False
        return any(pattern in self._patterns for pattern in patterns_for(pointer))


def patterns_for(pointer: str) -> Iterator[str]:
    """Return every pattern that matches a pointer, with each index as itself or as `*`."""
    options = [(key, ANY) if INDEX.fullmatch(key) else (key,) for key in pointer.split("/")]
    return map("/".join, product(*options))


def written_pointers(graph: Graph) -> PointerPatterns:
    """Return the patterns of the scene properties that a graph's nodes may write."""
    return PointerPatterns(used(graph, "writes"))


def used(graph: Graph, field: str) -> list[str]:
    """Return the distinct entries in one field of `Usage`, over all the nodes of a graph."""
    return list(dict.fromkeys(chain.from_iterable(map(attrgetter(f"usage.{field}"), graph.nodes))))


def bodies_of(graph: Graph, scene: SceneModel) -> SceneBodies | None:
    """Return the scene's rigid bodies, if it has any and they are simulated while a graph plays."""
    return scene.bodies if PHYSICS in graph.schedule.later_frames else None


def changed_slots(graph: Graph, scene: SceneModel) -> set[int]:
    """Return the slots of the scene properties that may change while a graph plays."""
    return written_slots(graph, scene) | simulated_slots(graph, scene)


def simulated_slots(graph: Graph, scene: SceneModel) -> set[int]:
    """Return the slots of the translations and rotations that physics may write."""
    layout = bodies_of(graph, scene)
    moving = (
        [key for key, each in layout.bodies.items() if each.motion is not None] if layout else []
    )
    return {slot for key in moving for slot in scene.transform_slots(key)[:2]}


def written_slots(graph: Graph, scene: SceneModel) -> set[int]:
    """Return the slots of the scene properties that the graph or its animations may change."""
    slots = _slots(written_pointers(graph), scene)
    is_started = any(node.usage.starts_animations for node in graph.nodes)
    if is_started or f"{ANIMATIONS}/{ANY}" in used(graph, "writes"):
        slots.update(slot for animation in scene.animations.values() for slot in animation.slots)
    return slots


def read_slots(graph: Graph, scene: SceneModel) -> set[int]:
    """Return the slots of the scene properties whose values may affect what a run does."""
    slots = named_slots(graph, scene)
    if layout := bodies_of(graph, scene):
        slots.update(layout.slots, *map(scene.transform_slots, layout.nodes))
    return slots


def named_slots(graph: Graph, scene: SceneModel) -> set[int]:
    """Return the slots of the scene properties that a graph's nodes may read."""
    return slots_behind(used(graph, "reads"), scene)


def slots_behind(pointers: Iterable[str], scene: SceneModel) -> set[int]:
    """Return the slots that decide what is read at some pointers or patterns."""
    read = PointerPatterns(pointers)
    slots = _slots(read, scene)
    placed: set[int] = set()
    nodes = range(
        len(scene.nodes) if any(each.endswith(("/matrix", "/globalMatrix")) for each in read) else 0
    )
    for index in nodes:
        if f"/nodes/{index}/globalMatrix" in read:
            placed.update(list(takewhile(lambda node: node not in placed, scene.ancestry(index))))
    placed.update(i for i in nodes if f"/nodes/{i}/matrix" in read)
    return slots.union(*map(scene.transform_slots, placed))


def handled_nodes(graph: Graph, scene: SceneModel, field: str) -> list[int]:
    """Return the scene nodes that have a handler. `field` is `clicks` or `hovers`."""
    handled = PointerPatterns(used(graph, field))
    return [index for index in range(len(scene.nodes)) if f"{NODES}/{index}" in handled]


def pickable(scene: SceneModel, flag: str, changing: set[int]) -> set[int]:
    """Return the mesh nodes in the scene that are pickable, or that the graph may make so."""
    carriers = scene.flags[flag].items()
    off = [node for node, slot in carriers if not scene.initial[slot] and slot not in changing]
    blocked: set[int] = set()
    for node in off:
        if node not in blocked:
            blocked.update(scene.subtree(node))
    return {node for node in scene.shown - blocked if scene.nodes[node].has_mesh}


def _slots(pointers: PointerPatterns, scene: SceneModel) -> set[int]:
    stored = scene.stored
    if not any(ANY in each for each in pointers):
        return {stored[each].slot for each in pointers if each in stored}
    return {found.slot for pointer, found in stored.items() if pointer in pointers}


def pattern_of(node: Node) -> str:
    """Return a node's `pointer` setting with constant indices filled in, and `*` for the rest."""
    keys = [""]
    for segment in node.config["pointer"].segments:
        if isinstance(segment, str):
            keys.append(segment)
        elif isinstance(source := node.inputs[segment.name], Constant):
            keys.append(str(source.value) if segment.type == INT else source.value.split("/")[-1])
        else:
            keys.append(ANY)
    return "/".join(keys)
