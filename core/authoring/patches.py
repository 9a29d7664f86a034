"""Works out how to change a running graph into that of edited trees, node by node.

Only the edited trees are compiled again, once for all their uses. A node that is in the graph
before and after keeps its index and its state. New ones go to the end.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from .. import limits
from ..formats.gltf.references import named_by
from ..graph import Link
from ..runtime.machine import Machine
from ..scene_usage import ANY
from ..values import REF, Value
from .compiled import Compiled
from .compiler import MOST_TEMPLATES
from .every_frame import every_frame_nodes
from .fragment import Fragment
from .fragment_changes import FragmentChange
from .inlining import InlinedTree
from .model import Scope, Target, Tree, Use, VariableDeclaration
from .nesting import NestingError, TreeSizes
from .placing import PlacedUse, ask_again
from .recompiling import TRANSFORM, RecordedIndex, recompiled
from .resolving import ResolvedTree
from .scene_index import NodeIndex
from .survey import survey
from .tables import GraphTables
from .terms import TreeError, graph_type
from .value_edits import StructureError


class UsePatch(NamedTuple):
    """The change to the use at a position, and the values that its constants are to have."""

    position: int
    change: FragmentChange
    values: list[Value]
    renamed: Mapping[str, str]


@dataclass
class Patch:
    """What makes a compiled graph that of some uses. `apply_patch` carries it out."""

    compiled: Compiled
    uses: Sequence[Use]
    by_use: list[UsePatch] = field(default_factory=list)
    reads: set[str] = field(default_factory=set)
    """The pointers that new and changed nodes read."""
    writes: set[str] = field(default_factory=set)
    """The transforms that a use begins to write. The host has to prepare those."""
    drops_writes: bool = False
    """Whether a use no longer changes something in the scene that it did."""


def plan_patch(
    compiled: Compiled, uses: Sequence[Use], machine: Machine, scene: NodeIndex | None = None
) -> Patch | None:
    """Return the patch for a graph that a machine runs, or None if it takes a new compile.

    With a `scene`, trees may begin to use the transforms of further objects. The nodes that it
    gives those have to be added to the object model before the patch is applied.
    """
    if compiled.errors or len(uses) != len(compiled.uses) or machine.pending_work:
        return None
    try:
        return _Planner(compiled, uses, machine, scene).run()
    except (StructureError, TreeError, NestingError):
        return None


class _Planner:
    """Makes one `Patch`, and changes nothing. Its methods raise StructureError."""

    def __init__(
        self, compiled: Compiled, uses: Sequence[Use], machine: Machine, scene: NodeIndex | None
    ) -> None:
        self._compiled, self._uses, self._machine, self._scene = compiled, uses, machine, scene
        self._patch = Patch(compiled, uses)
        self._surveyed = GraphTables(compiled.graph)
        fragments = {each.fragment for each in compiled.placed.values()}
        self._inlined = {each.context.use.tree: each.inlined for each in fragments}
        self._resolved = {
            group.tree: each.trees[names]
            for each in self._inlined.values()
            for names, group in each.groups.items()
        }
        self._changes: dict[tuple[Fragment, Tree], list[FragmentChange]] = {}
        self._taken: set[Fragment] = set()
        """The fragments whose list of values stays in use, or is taken over by a new one."""

    def run(self) -> Patch:
        self._survey()
        runs_alike = cache(self._runs_alike)
        edited = []
        for position, placed in self._compiled.placed.items():
            old, new = placed.use, self._uses[position]
            if old == new and runs_alike(placed.fragment, new.tree):
                self._taken.add(placed.fragment)
            else:
                _require_same_place(old, new)
                edited.append((position, placed, new))
        for position, placed, new in edited:
            self._add(position, placed, *self._change(placed, new))
        self._require_room()
        self._require_same_choices()
        if any(_index_of(each.change).new_questions for each in self._patch.by_use):
            self._allow_for_new_nodes()
        return self._patch

    def _survey(self) -> None:
        """Look at all trees together, as the compiler does first."""
        old, new = self._compiled.tables, self._surveyed
        roots = [*dict.fromkeys(each.tree for each in self._uses)]
        earlier = _with_groups(each.tree for each in self._compiled.uses)
        trees = _with_groups(roots)
        survey(new, trees)
        facts = [(e.declared_events, e.directed, e.directed_by_link) for e in (old, new)]
        if facts[0] != facts[1] or _scene_variables(earlier) != _scene_variables(trees):
            raise StructureError
        for tree in roots:
            if tree not in self._inlined:
                self._inlined[tree] = InlinedTree(tree, self._resolve)
        new.every_frame = every_frame_nodes([self._inlined[each] for each in roots])

    def _runs_alike(self, fragment: Fragment, tree: Tree) -> bool:
        """Whether the same nodes run in every frame as before, which other trees can change."""
        context = fragment.context
        return context.tables.every_frame[context.use.tree] == self._surveyed.every_frame[tree]

    def _resolve(self, tree: Tree) -> ResolvedTree:
        if tree not in self._resolved:
            self._resolved[tree] = ResolvedTree(tree, self._surveyed.declared_events)
        return self._resolved[tree]

    def _change(self, placed: PlacedUse, use: Use) -> tuple[FragmentChange, list[Value]]:
        """Return the change that suits a use's inputs, with its values. This may compile."""
        old = placed.fragment
        known = self._changes.setdefault((old, use.tree), [])
        for change in known:
            if values := change.new.context.derivation.for_use(use.inputs):
                return change, values
        inlined = self._inlined[use.tree]
        if not (self._scene or _named_in(inlined) <= _named_in(old.inlined)):
            raise StructureError  # Sooner said than by compiling.
        new = recompiled(old, use, inlined, self._surveyed, RecordedIndex(old, self._scene))
        if not new.context.is_copyable and placed.identity != old.context.identity:
            raise StructureError
        change = FragmentChange(old, new, shares_values=old not in self._taken)
        self._taken.add(old)
        self._require_fit(change)
        if new.context.is_copyable:
            known[:] = [change, *known[: MOST_TEMPLATES - 1]]
        return change, [*new.context.derivation.values]

    def _require_fit(self, change: FragmentChange) -> None:
        """Require that the nodes outside a fragment can stay as they are."""
        old, new = change.old.context, change.new.context
        if [e._replace(node=change.moved.get(e.node, -1)) for e in old.switches] != new.switches:
            raise StructureError
        redeclared = change.redeclared.items()
        if any(was and was.type != new.declarations[index].type for index, was in redeclared):
            raise StructureError
        # A graph that interpolates no property is linked so that its writes cancel nothing.
        interpolates = any(new.nodes[i].op == "pointer/interpolate" for i in change.copied)
        if interpolates and not any(self._compiled.graph.using("pointer/interpolate")):
            raise StructureError
        self._patch.drops_writes |= not _effects(change.old) <= _effects(change.new)

    def _add(
        self, position: int, placed: PlacedUse, change: FragmentChange, values: list[Value]
    ) -> None:
        """Add the change to a use, with its own answers to the questions that are new."""
        index, model, first = _index_of(change), self._machine.scene, change.new.context.use
        if self._scene and index.new_questions:
            use = self._uses[position]
            renamed = ask_again(index.new_questions, first, use, self._scene, placed.renamed)
            if use.instance or renamed is None:
                raise StructureError
            placed = replace(placed, renamed=renamed)
        self._patch.by_use.append(UsePatch(position, change, values, placed.renamed))
        reads, writes = ([*map(placed.pointer, e)] for e in (change.reads, index.new_writes))
        for pointer in filter(TRANSFORM.fullmatch, reads + writes):
            if not model.find(pointer) and int(pointer.split("/")[2]) < len(model.nodes):
                raise StructureError
        self._patch.reads.update(reads)
        self._patch.writes.update(writes)

    def _allow_for_new_nodes(self) -> None:
        """Note the pointers that may name any node. Refuse a graph that counts or lists nodes."""
        fragments = {each.fragment for each in self._compiled.placed.values()}
        for usage in {node.usage for each in fragments for node in each.context.nodes}:
            written = [each for each in usage.writes if ANY in each]
            if any(each.endswith(".length") or "/children/" in each for each in usage.reads):
                raise StructureError
            if not all(TRANSFORM.fullmatch(each.replace(ANY, "0")) for each in written):
                raise StructureError
            self._patch.reads.update(each for each in usage.reads if ANY in each)
            self._patch.writes.update(written)

    def _require_same_choices(self) -> None:
        """Require that no further object can reach a transform node. See `chosen_objects`."""
        changes = {each.change for each in self._patch.by_use}
        fragments = {each.fragment for each in self._compiled.placed.values()}
        fragments.update(each.new for each in changes)
        if any(each.context.chooses for each in fragments) and any(map(_passes_on_more, changes)):
            raise StructureError

    def _require_room(self) -> None:
        graph, changes = self._compiled.graph, [each.change for each in self._patch.by_use]
        assert graph.patching
        nodes = sum(len(each.sources) - len(each.moved) for each in changes)
        variables = sum(len(each.redeclared) for each in changes)
        if (
            len(graph.nodes) + nodes > limits.GRAPH_NODES
            or len(graph.variables) + variables > graph.patching.most_variables
        ):
            raise StructureError


def _index_of(change: FragmentChange) -> RecordedIndex:
    assert isinstance(change.new.context.scene, RecordedIndex)
    return change.new.context.scene


def _passes_on_more(change: FragmentChange) -> bool:
    """Whether a change adds or alters a node or a variable that takes or gives a reference."""
    declared = (change.new.context.declarations[each].type for each in change.redeclared)
    return REF in declared or not _reference_routes(change.new) <= _reference_routes(change.old)


def _reference_routes(fragment: Fragment) -> set[Hashable]:
    """Return each input that takes a reference, with the constant or the output that gives it."""
    context, keys = fragment.context, {index: key for key, index in fragment.keyed.items()}

    def end(index: int, socket: str) -> Hashable:
        config = context.nodes[index].config
        variable = int(socket) if "variables" in config else config.get("variable")
        if variable is not None:
            return context.variables[variable]
        event = context.events[config["event"]] if "event" in config else None
        return keys[index], socket, event, config.get("nodeIndex")

    return {
        (end(index, name), end(*given) if isinstance(given, Link) else given.value)
        for index, node in enumerate(context.nodes)
        for name, given in node.inputs.items()
        if node.sockets.inputs[name] == REF
    }


def _named_in(inlined: InlinedTree) -> set[Target]:
    return {each for tree in inlined.trees.values() for each in tree.named}


def _effects(fragment: Fragment) -> set[str]:
    """Return the properties that a fragment writes, and the animations that it starts."""
    nodes = fragment.context.nodes
    started = (each for node in nodes if node.usage.starts_animations for each in named_by(node))
    return {*started, *(each for node in nodes for each in node.usage.writes)}


def _with_groups(roots: Iterable[Tree]) -> list[Tree]:
    """Return some trees, and then their groups. Raises NestingError."""
    sizes, found = TreeSizes(), dict.fromkeys(roots)
    for tree in found:
        sizes.measure(tree)
    return [*dict.fromkeys([*found, *sizes.sizes])]


def _scene_variables(trees: Iterable[Tree]) -> list[VariableDeclaration]:
    return [each for tree in trees for each in tree.variables if each.scope == Scope.SCENE]


def _require_same_place(old: Use, new: Use) -> None:
    """Require that two uses are one entry of a list, with the same tree and the same targets."""
    marks = [
        (
            (use.tree.id, use.owner, use.instance, use.key),
            {
                each.key: use.inputs.get(each.key, each.default)
                for each in use.tree.inputs
                if graph_type(each.type) == REF
            },
        )
        for use in (old, new)
    ]
    if marks[0] != marks[1]:
        raise StructureError
