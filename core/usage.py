"""What a graph may do to its scene, as far as can be told without running it."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from .graph import Constant, Graph, Node
from .values import INT

ANY = "*"
INDEX = re.compile(r"[0-9]+")


class Pointers:
    """A set of pointers in which `*` stands for an index that is computed during play."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = dict.fromkeys(patterns)

    def __iter__(self) -> Iterator[str]:
        return iter(self._patterns)

    def __contains__(self, pointer: str) -> bool:
        options = [(key, ANY) if INDEX.fullmatch(key) else (key,) for key in pointer.split("/")]
        return any("/".join(keys) in self._patterns for keys in product(*options))


def written_pointers(graph: Graph) -> Pointers:
    return Pointers(map(_pattern, graph.using("pointer/set", "pointer/interpolate")))


def read_pointers(graph: Graph) -> Pointers:
    return Pointers(map(_pattern, graph.using("pointer/get")))


def handled_nodes(graph: Graph, *ops: str) -> list[int]:
    """The scene nodes that handlers of these kinds are attached to."""
    return sorted({node.config["nodeIndex"] for node in graph.using(*ops)})


def _pattern(node: Node) -> str:
    keys = [""]
    for segment in node.config["pointer"].segments:
        if isinstance(segment, str):
            keys.append(segment)
        elif isinstance(source := node.inputs[segment.name], Constant):
            keys.append(str(source.value) if segment.type == INT else source.value.split("/")[-1])
        else:
            keys.append(ANY)
    return "/".join(keys)
