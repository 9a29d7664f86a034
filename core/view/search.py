"""Finds nodes by words, and by the scene objects that they act on."""

import re
from collections.abc import Collection, Sequence

from ..graph import Constant, Graph
from ..scene.model import SceneModel
from ..scene_usage import ANY
from .names import Names, Reader, owner_of

NUMBER = re.compile(r"-?[0-9]*\.?[0-9]+")


def matching(text: str, lines: Sequence[str]) -> list[int]:
    """Return the positions of the lines that have every word or whole number of a text.

    A line that begins with the text, as a word of its own, comes first.
    """
    words = text.casefold().split()
    tests = [
        re.compile(rf"(?<![\d.]){re.escape(w)}(?!\.?\d)" if NUMBER.fullmatch(w) else re.escape(w))
        for w in words
    ]
    folded = [line.casefold() for line in lines]
    found = [i for i, line in enumerate(folded) if line and all(t.search(line) for t in tests)]
    return sorted(found, key=lambda index: folded[index].split()[:1] != words)


def searched_line(graph: Graph, names: Names, index: int) -> str:
    """Return what a search sees of a graph's node: its caption, operation and constants."""
    node = graph.nodes[index]
    constants = (names.value(each.value) for each in node.inputs.values() if type(each) is Constant)
    return "" if node.is_fan_out else " ".join([names.caption(index), node.op, *constants])


def touching(
    graph: Graph,
    scene: SceneModel,
    owners: Collection[str],
    read: Reader | None,
    above: Collection[str] = (),
) -> list[int]:
    """Return the nodes that name any of some scene objects, flow nodes first.

    After them come the nodes that name one of the ancestors in `above`, and then those that
    compute an index, and so may name one.
    """
    names = Names(graph, scene)
    animated = {a for a in scene.animations if not set(_moved_by(scene, a)).isdisjoint(owners)}
    wildcards = {f"{owner.rpartition('/')[0]}/{ANY}" for owner in owners}
    sure, inherited, maybe = [], [], []
    for index in range(len(graph.nodes)):
        if pattern := names.pointer_of(index):
            present = owner_of(names.pointer_of(index, read) or "")
            if present in owners or present in animated:
                sure.append(index)
            elif present in above:
                inherited.append(index)
            elif owner_of(pattern) in wildcards:
                maybe.append(index)
    sure.sort(key=lambda index: not graph.nodes[index].has_flows)
    return sure + inherited + maybe


def acted_on(scene: SceneModel, pointer: str) -> list[str]:
    """Return the scene objects that a pointer lies in or, for an animation, that it moves."""
    owner = owner_of(pointer)
    if owner in scene.animations:
        return _moved_by(scene, owner)
    return [owner] if owner else []


def _moved_by(scene: SceneModel, animation: str) -> list[str]:
    slots = scene.animations[animation].slots
    return list(dict.fromkeys(owner_of(scene.pointers[slot]) for slot in slots))
