"""The result of compiling: a graph, and the map between it and the trees that it came from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .. import gc_pause
from ..diagnostics import Diagnostic
from ..formats.gltf.document import Json
from ..graph import Constant, Graph, Link, NodeSource
from ..scene.model import SceneModel
from ..values import Value
from .folding import constant_in
from .fragment import origin_constant
from .inlining import InlinedTree
from .model import FLOW, NodePath, Target, Use
from .placing import PlacedUse
from .serialising import graph_json
from .setting_text import read_object
from .tables import GraphTables
from .terms import Term, TreeError


@dataclass(eq=False)
class Compiled:
    """A runnable graph with its source map. A look-up of what does not exist finds nothing."""

    uses: Sequence[Use]
    tables: GraphTables
    placed: Mapping[int, PlacedUse]
    """By position among the uses. One that could not be inlined is missing."""
    diagnostics: list[Diagnostic]
    """An error stops Play and export. A lost target is a warning."""
    faults: Mapping[NodePath, str]
    """What is wrong with each node, for errors and warnings alike."""
    _nodes_by_use: dict[int, dict[tuple[str, ...], list[int]]] = field(
        default_factory=dict, init=False
    )

    @property
    def graph(self) -> Graph:
        return self.tables.graph

    @property
    def paths(self) -> Sequence[NodePath]:
        """By graph node, the tree node that it is part of. The few that serve all have use -1."""
        return self.tables.paths

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.diagnostics if each.severity == "error"]

    @property
    def lists_objects(self) -> bool:
        """Whether the graph names objects only to tell them apart. See `chosen_objects`."""
        chosen = (each.fragment.context.chosen for each in self.placed.values())
        return any(each.unusual or each.placed_by for each in chosen)

    def nodes_of(self, path: NodePath) -> Sequence[int]:
        """Return the graph nodes of a tree node, of all that is in a group, or of a whole use."""
        if path.use not in self._nodes_by_use:
            self._nodes_by_use[path.use] = self._index(path.use)
        return self._nodes_by_use[path.use].get(path.names, ())

    def path_at(self, location: str) -> NodePath | None:
        """Return the tree node that the location of a diagnostic names."""
        match location.split("/"):
            case ["", "behaviours", use, *names] if use.isdecimal():
                unescaped = (each.replace("~1", "/").replace("~0", "~") for each in names)
                return NodePath(int(use), tuple(unescaped))
        return None

    def entries(self, path: NodePath, key: str) -> list[Link]:
        """Return the graph's input flows that an input flow runs. A group's may run several."""
        inlined = self._inlined(path, key, is_output=False, is_flow=True)
        try:
            places = inlined.targets(path.names, key, is_output=False) if inlined else []
        except TreeError:
            return []
        found = (self.placed[path.use].fragment.entries.get(each) for each in places)
        return [self._moved(path, link) for link in found if link]

    def exits(self, path: NodePath, key: str) -> list[Link]:
        """Return the graph nodes and their output flows by which a node's output flow runs."""
        placed = self.placed.get(path.use)
        links = placed.fragment.exits.get((path.names, key), []) if placed else []
        return [self._moved(path, link) for link in links]

    def value(self, path: NodePath, key: str, is_output: bool) -> Term | None:
        """Return the constant or the graph's output that a value socket has, before conversions.

        There is none for a computed value that nothing reads.
        """
        inlined = self._inlined(path, key, is_output, is_flow=False)
        if inlined is None:
            return None
        placed = self.placed[path.use]
        try:
            origin = inlined.origin(path.names, key, is_output)
            if origin.holder and origin.constants is not None:  # They may have been edited since.
                inputs = placed.fragment.context.derivation.inputs_of(
                    origin.holder, origin.constants
                )
                origin = origin._replace(constants=inputs.value)
            if origin.node is None:
                return origin_constant(origin, placed.use)
        except TreeError:
            return None
        term = placed.fragment.outputs.get((origin.node, origin.socket.key))
        if term is None or isinstance(term.source, Link):
            return term and Term(term.type, self._moved(path, Link(*term.source)))
        return Term(
            term.type,
            Constant(_own_constant(placed, constant_in(term.source, placed.values).value)),
        )

    def to_json(self, scene: SceneModel) -> Json:
        """Return the graph as the specification has it. Raises FlowgraphError."""
        return self.to_json_with_sources(scene)[0]

    @gc_pause.paused()
    def to_json_with_sources(self, scene: SceneModel) -> tuple[Json, list[NodeSource]]:
        """Return what `to_json` does, and the tree node that each of its nodes comes from."""
        extras = next((use.tree.extras for use in self.uses if use.tree.extras), "")
        json, origins = graph_json(self.tables, scene, read_object(extras), self._standard_settings)
        return json, [*map(self.graph.source_of, origins)]

    def _index(self, use: int) -> dict[tuple[str, ...], list[int]]:
        """Return the graph nodes of one use, by each path of names that leads to them."""
        found = defaultdict[tuple[str, ...], list[int]](list)
        own = self.placed[use].indices if use in self.placed else ()
        for index in (*own, *(i for i in self.tables.common_nodes if self.paths[i].use == use)):
            names = self.paths[index].names
            for depth in range(len(names) + 1):
                found[names[:depth]].append(index)
        return found

    def _inlined(
        self, path: NodePath, key: str, is_output: bool, is_flow: bool
    ) -> InlinedTree | None:
        """Return a use's inlined tree, if it has a socket."""
        placed = self.placed.get(path.use)
        tree = placed.fragment.inlined.trees.get(path.names[:-1]) if placed else None
        if not (placed and tree and path.names):
            return None
        socket = (tree.outputs if is_output else tree.inputs).get((path.names[-1], key))
        return placed.fragment.inlined if socket and (socket.type == FLOW) == is_flow else None

    def _moved(self, path: NodePath, link: Link) -> Link:
        return Link(self.placed[path.use].indices[link.node], link.socket)

    def _standard_settings(self, index: int) -> Mapping[str, Value]:
        use, names = self.paths[index]
        if use not in self.placed:
            return {}
        resolved, node = self.placed[use].fragment.inlined.nodes[names], self.graph.nodes[index]
        is_main = resolved.node.kind == node.op or not node.supported
        return resolved.shape.settings if is_main else {}


def _own_constant(placed: PlacedUse, value: Value) -> Value:
    """Return a use's own target or pointer for one of the use that its nodes were copied from."""
    first = placed.fragment.context.use
    if not isinstance(value, Target):
        return placed.pointer(value)
    if value is first.owner:
        return placed.use.owner
    return next((placed.use.inputs.get(k, v) for k, v in first.inputs.items() if v is value), value)
