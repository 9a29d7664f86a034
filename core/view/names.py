"""Words for nodes, pointers and values, in place of indices."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache

from ..diagnostics import child, quote
from ..graph import Constant, Graph, Link
from ..runtime.operation import title_of
from ..scene.model import ANIMATIONS, NODES, SceneModel
from ..scene_usage import ANY, pattern_of
from ..values import Value, to_text

OWNER = re.compile(r"((?:/extensions/\w+)?/(\w+))/(-?[0-9]{1,10}|\*|)(?=/|\Z)")
NOISE = re.compile(r"extensions/\w+/|pbrMetallicRoughness/")
Reader = Callable[[int, str], Value]
"""A function that gives the present value at a node's input socket."""


class Names:
    """Puts the nodes, pointers and values of one graph and scene into words."""

    def __init__(self, graph: Graph, scene: SceneModel, own: Mapping[str, str] = {}) -> None:
        """Name things as the file does, except where `own` has the host's name for a pointer."""
        self._graph, self._scene, self._own = graph, scene, own
        self._counts = cache(lambda collection: Counter(scene.names[collection]))

    def label(self, index: int) -> str:
        """Return a node's index in the file and its operation's title. `+` marks an added node.

        A compiled node has the words for its tree node instead.
        """
        node = self._graph.nodes[index]
        if node.source and node.source.title:
            return self._graph.describe(index)
        return f"{self.number(index)}{'' if node.origin == index else '+'} · {title_of(node.op)}"

    def number(self, index: int) -> int:
        """Return a node's index in the file."""
        return self._graph.source_of(index).number

    def caption(self, index: int, read: Reader | None = None) -> str:
        """Return a node's label, followed by what it acts on."""
        subject = self.subject(index, read)
        return self.label(index) + (f": {subject}" if subject else "")

    def mention(self, index: int, read: Reader | None = None) -> str:
        """Return a node's name for the middle of a sentence."""
        node, subject = self._graph.nodes[index], self.subject(index, read)
        if node.source and node.source.title:
            return self._graph.describe(index) + (f" ({subject})" if subject else "")
        about = f"{title_of(node.op)}{f': {subject}' if subject else ''}"
        context = f" of {node.source.context}" if node.source and node.source.context else ""
        return f"node {self.number(index)} ({about}){context}"

    def brief(self, index: int) -> str:
        """Return a node's shortest name for the middle of a sentence."""
        source = self._graph.nodes[index].source
        is_named = source and self._graph.format.has_static_types
        return self._graph.describe(index) if is_named else f"node {index}"

    def subject(self, index: int, read: Reader | None = None) -> str:
        """Return what a node acts on, in words."""
        node = self._graph.nodes[index]
        config = node.config
        if node.source and not self._graph.format.has_static_types:
            return node.source.subject
        if not node.supported:
            return "unsupported"
        if pointer := self.pointer_of(index, read):
            return self.pointer(pointer)
        if "event" in config:
            return self.event(config["event"])
        if "message" in config:
            return "".join(f"{{{text}}}" if named else text for text, named in config["message"])
        variables = [config["variable"]] if "variable" in config else config.get("variables", ())
        variables = [each for each in variables if not self.is_internal(index, each)]
        return ", ".join(map(self.variable, variables[:4])) + ("…" if len(variables) > 4 else "")

    def is_internal(self, index: int, variable: int) -> bool:
        """Whether a node was compiled from a tree, and the variable is not one of the user's."""
        source, name = self._graph.nodes[index].source, self._graph.variables[variable].name
        if not (source and source.title):
            return False
        # A tree node's own state is named after that node, as in `Door.Toggle.on`.
        holder = child(".", (name or "").rpartition(".")[0]).replace("/", "")
        return not name or holder.endswith("." + source.location.rpartition("/")[2])

    def pointer_of(self, index: int, read: Reader | None = None) -> str | None:
        """Return the pointer that a node names. Without `read`, a computed index is `*`."""
        node = self._graph.nodes[index]
        if node.source and not self._graph.format.has_static_types:
            return next(iter(node.usage.names), None)
        if "nodeIndex" in node.config:
            return f"{NODES}/{node.config['nodeIndex']}"
        if template := node.config.get("pointer"):
            arguments = [read(index, name) for name, _ in template.parameters] if read else None
            return (template.fill(arguments) if arguments else None) or pattern_of(node)
        if source := node.inputs.get("animation") if node.supported else None:
            return self._animation(Constant(read(index, "animation")) if read else source)
        return None

    def variable(self, index: int) -> str:
        return self._graph.variables[index].name or f"variable {index}"

    def event(self, index: int) -> str:
        event = self._graph.events[index]
        return event.id or event.name or f"event {index}"

    def socket(self, index: int, name: str) -> str:
        """Return a socket's name, or the variable's name if the socket sets one."""
        is_variable = self._graph.nodes[index].usage.sets and name.isdecimal()
        return self.variable(int(name)) if is_variable else name

    def node(self, index: int) -> str:
        """Return the name of a scene node."""
        return self.pointer(f"{NODES}/{index}")

    def slot(self, slot: int) -> str:
        """Return the name of the property or variable in a slot."""
        pointers = self._scene.pointers
        variable = slot - self._graph.first_variable(len(pointers))
        return self.pointer(pointers[slot]) if variable < 0 else self.variable(variable)

    def pointer(self, pointer: str) -> str:
        """Return a pointer in words: `/nodes/3/rotation` is Door · rotation."""
        match = OWNER.match(pointer)
        if match is None or match[1] not in self._scene.names:
            return NOISE.sub("", pointer).strip("/").replace("/", " ")
        rest = NOISE.sub("", pointer[match.end() + 1 :]).replace("/", " ")
        return self._member(match) + (f" · {rest}" if rest else "")

    def value(self, value: Value) -> str:
        """Return a value as text that is short enough for a socket."""
        if isinstance(value, tuple):
            parts = (_rounded(3)(x) if type(x) is float else self.value(x) for x in value[:16])
            return f"({', '.join(parts)}{', …' if len(value) > 16 else ''})"
        if type(value) is str and not self._graph.format.has_static_types:
            return quote(value)
        if isinstance(value, str) and value.startswith("/"):
            return self.pointer(value)
        return _rounded(5)(value) if isinstance(value, float) else to_text(value)

    def _animation(self, source: Constant | Link) -> str:
        if isinstance(source, Constant):
            return source.value or f"{ANIMATIONS}/"
        given = self._graph.nodes[source.node]
        is_adapter = given.origin != source.node and given.usage.names
        return given.usage.names[0] if is_adapter else f"{ANIMATIONS}/{ANY}"

    def _member(self, match: re.Match[str]) -> str:
        pointer, collection, index = match[0], match[1], match[3]
        kind = "mesh" if match[2] == "meshes" else match[2].removesuffix("s")
        names = self._scene.names[collection]
        if index in (ANY, ""):
            return f"{'computed' if index else 'no'} {kind}"
        if not 0 <= int(index) < len(names):
            return f"missing {kind} {index}"
        name = names[int(index)]
        is_shared = name and self._counts(collection)[name] > 1
        return (
            self._own.get(pointer)
            or (f"{name} [{index}]" if is_shared else name)
            or f"{kind} {index}"
        )


def owner_of(pointer: str) -> str:
    """Return the pointer of the node, material or the like that a pointer lies in, or ""."""
    match = OWNER.match(pointer)
    return match[0] if match else ""


def _rounded(digits: int) -> Callable[[float], str]:
    return lambda x: to_text(float(f"{x:.{digits}g}") if abs(x) < 10**digits else round(x, 0))
