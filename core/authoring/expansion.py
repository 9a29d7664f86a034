"""What a kind of node is given to turn one tree node into standard operations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..diagnostics import quote
from ..graph import Constant, Event, Link, Variable
from ..values import REF, Value
from .conversions import can_convert, converted, type_label
from .definition import NodeDefinition, NodeShape, NodeSockets
from .emitter import Emitter
from .model import OBJECT, EventDeclaration, Target, Tree, TreeNode, VariableDeclaration
from .scene_index import TargetError
from .tables import AUTHORED, MemberKey
from .terms import FixedReference, Term, TreeError, graph_type, literal, zero
from .use_context import UseContext

NO_SELF = "No object is chosen, and a behaviour of the scene has no Self."
RECIPIENT = "flowgraphRecipient"
"""The event value that holds the object for which an event is meant."""


class NodeKind(NamedTuple):
    """A kind of tree node, with the function that compiles it."""

    definition: NodeDefinition
    expand: Callable[[Expansion], None]
    reads_authored: bool | str = False
    """Whether it may call `Expansion.authored`, or the name of a setting that turns that on."""
    passes_to_all: bool = False
    """Whether, when it is muted, its flow goes on through all of its outputs."""


class ResolvedNode(NamedTuple):
    """A tree node with its complete settings and its sockets. A group's nodes have no `kind`."""

    node: TreeNode
    kind: NodeKind | None
    shape: NodeShape
    sockets: NodeSockets
    fault: str = ""


def title_of_node(node: TreeNode, kind: NodeKind | None) -> str:
    """Return what messages call a node."""
    own = node.group.name if node.group else node.name
    return node.label or (kind.definition.title if kind else own)


@dataclass(eq=False)
class GroupInstance:
    """One place at which a tree is inlined. A behaviour's own tree has no parent."""

    tree: Tree
    parent: GroupInstance | None
    names: tuple[str, ...]


class Expansion(Emitter):
    """One tree node's settings, inputs and flows. Expansions call it `x`."""

    def __init__(
        self,
        context: UseContext,
        group: GroupInstance,
        resolved: ResolvedNode,
        terms: Callable[[str], Sequence[Term]],
    ) -> None:
        """`terms` gives an input's value at each socket on its way, from the source onwards."""
        super().__init__(context.tables.graph, context.nodes)
        self.context, self.group, self.resolved, self._terms = context, group, resolved, terms
        self.scene, self.within = context.scene, context.use.instance
        self.settings: Mapping[str, Value] = resolved.shape.settings
        self.path = (*group.names, resolved.node.name)
        self.outputs: dict[str, Term] = {}
        self.entries: dict[str, Link] = {}
        """By the key of an input flow, the graph's input flow that it stands for."""
        self.exits: dict[Link, list[Link | str]] = {}
        """What each output flow of the graph runs: other nodes, or the tree node's outputs."""
        self.main = -1
        """The graph node that stands for a standard operation's tree node."""
        self.optional = -1
        """A graph node that is left out unless a flow leads to it."""
        self.keeps_unlinked_flows = False
        self.random_inputs: Sequence[str] = ()
        """The inputs that are read from variables, so that all steps get one random value."""
        self.draws: dict[int, Term] = {}
        """What those variables have to be set to before the first step."""

    def input(self, key: str) -> Term:
        """Return an input's value, with the type that it has in the graph."""
        return self.context.lowered(self.raw_input(key))

    def input_as(self, key: str, type_: str) -> Term:
        """Return an input's value as another type, without a detour through the socket's."""
        *earlier, last = self._terms(key)
        source = earlier[-1] if earlier and earlier[-1].type == type_ else last
        return self.context.lowered(self.convert(self._drawn(key, source), type_))

    def raw_input(self, key: str) -> Term:
        """Return an input's value with its socket's type, in which a constant may be a Target."""
        return self._drawn(key, self._terms(key)[-1])

    def _drawn(self, key: str, term: Term) -> Term:
        if key not in self.random_inputs or isinstance(term.source, Constant):
            return term
        plain = self.context.lowered(term)
        variable = self.state(f"drawn {key} {term.type}", zero(plain.type), plain.type)
        self.draws[variable] = plain
        return Term(term.type, self.get(variable).source)

    def convert(self, term: Term, type_: str) -> Term:
        """Return a term as another socket type. Raises TreeError."""
        if not can_convert(term.type, type_):
            raise TreeError(f"{type_label(term.type)} cannot be converted to {type_label(type_)}.")
        return converted(self, term, type_)

    def optional_target(self, key: str) -> Target | None:
        """Return the data-block at an input, which has to be known at compile time."""
        source = self.raw_input(key).source
        if isinstance(source, Constant) and (isinstance(source.value, Target) or not source.value):
            return source.value or None
        label = next(each.label for each in self.resolved.sockets.inputs if each.key == key)
        raise TreeError(f"{label} cannot change during play here. Choose it, or use a group input.")

    def known_target(self, key: str = "object") -> Target | None:
        """Return the data-block at an input, or None if there is none or play chooses it."""
        given = self.raw_input(key).source
        is_known = isinstance(given, Constant) and isinstance(given.value, Target)
        return self.optional_target(key) if is_known else None

    def target(self, key: str = "object") -> Target:
        """Return the object at an input, as `optional_target` does. Raises TargetError for none."""
        if found := self.optional_target(key):
            return found
        raise TargetError(NO_SELF)

    def object(self, key: str = "object") -> Term:
        """Return a reference to the object at an input. Raises TargetError for none."""
        term = self.input(key)
        if isinstance(term.source, Constant) and not term.source.value:
            raise TargetError(NO_SELF)
        return term

    def placed_object(self, key: str = "object") -> Term:
        """Return a reference to the node that has the transform of the object at an input."""
        if known := self.known_target(key):
            return Term(REF, Constant(f"/nodes/{self.scene.placing_node(known, self.within)}"))
        given_node = node = self.object(key)
        self.context.chooses = True
        for skinned, armature in self.context.chosen.placed_by:
            node = self.select(self.is_node(given_node, skinned), _reference(armature), node)
        return node

    def is_node(self, reference: Term, node: int) -> Term:
        """Return whether a reference names the node that has an index."""
        return self.math("ref/eq", reference, _reference(node))

    def own_object(self) -> Term:
        """Return Self, as a term of the socket type."""
        return Term(OBJECT, Constant(self.context.use.owner))

    def enter(self, key: str, node: int, socket: str = "in") -> None:
        """Let an input flow of the tree node run a graph node."""
        self.entries[key] = Link(node, socket)

    def leave(self, node: int, socket: str, *targets: str | int) -> None:
        """Let an output flow run some graph nodes and some outputs of the tree node, in order."""
        found = [each if isinstance(each, str) else Link(each, "in") for each in targets]
        self.exits.setdefault(Link(node, socket), []).extend(found)

    def chain(self, nodes: Sequence[int], *exits: str, entry: str = "in") -> None:
        """Run some nodes one after another from an input flow, and then some output flows."""
        socket = "out" if nodes else "0"
        nodes = nodes or [self.sequence(1)]
        self.enter(entry, nodes[0])
        for earlier, later in pairwise(nodes):
            self.leave(earlier, "out", later)
        self.leave(nodes[-1], socket, *exits)

    def reset(self, variable: int, value: Value) -> None:
        """Let the input flow Reset set a variable."""
        self.optional = self.assign(variable, value)
        self.enter("reset", self.optional)

    def precede(self, node: int) -> None:
        """Run a graph node before those that the input flow has been given."""
        self.exits[Link(node, "out")] = [self.entries["in"]]
        self.enter("in", node)

    def state(self, name: str, initial: Value, type_: str = "") -> int:
        """Return a variable that belongs to this tree node alone."""
        key = MemberKey(name, self.context.identity, self.path)
        label = ".".join((*self.path, name))
        return self.context.variable(key, Variable(label, type_ or literal(initial).type, initial))

    def authored(self, pointer: str, type_: str) -> Term:
        """Return the value that a property had when play began."""
        return self.get(self.authored_variable(pointer, type_))

    def authored_variable(self, pointer: str, type_: str) -> int:
        """Return the variable that `authored` reads."""
        key = MemberKey(AUTHORED, pointer=pointer)
        return self.context.variable(key, Variable(None, type_, zero(type_)))

    def variable(self, name: str, type_: str) -> tuple[int, str]:
        """Return the index and socket type of the variable that a name means here."""
        if not name:
            raise TreeError("The variable needs a name.")
        group: GroupInstance | None = self.group
        while group:
            if declared := group.tree.variable_named(name):
                break
            group = group.parent
        else:
            blank = VariableDeclaration(name, type_, zero(type_))
            declared = self.context.undeclared.setdefault(name, blank)
        index = self.context.declare(declared, group.names if group else ())
        if self.graph.variables[index].type != graph_type(declared.type):
            raise TreeError(f"Another tree gives the scene's variable {quote(name)} another type.")
        if not can_convert(declared.type, type_):
            types = f"{type_label(declared.type)}, not {type_label(type_)}"
            raise TreeError(f"The variable {quote(name)} has the type {types}.")
        return index, declared.type

    def event(self, recipient: str = "") -> int:
        """Return the event that the node names, or its twin for one object or for RECIPIENT."""
        name = self.settings["event"]
        if not name:
            raise TreeError("The event needs a name.")
        declared = self.context.tables.declared_events.get(name) or EventDeclaration(name)
        return declare_event(self.context, declared, recipient)


def _reference(node: int) -> Term:
    return Term(REF, FixedReference(f"/nodes/{node}"))


def declare_event(context: UseContext, declared: EventDeclaration, recipient: str = "") -> int:
    """Return the index of a declared event, as `Expansion.event` does."""
    values = {
        key: Variable(key, graph_type(type_), context.initial(type_, default))
        for key, _, type_, default in declared.values
    }
    if recipient == RECIPIENT:
        values[RECIPIENT] = Variable(RECIPIENT, REF, "")
    name = declared.name
    is_external = declared.is_external and not recipient
    event = Event(name, None, values) if is_external else Event(None, name, values)
    return context.event(MemberKey(name, pointer=recipient), event)
