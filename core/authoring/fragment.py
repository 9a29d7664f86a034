"""Compiles one use of a behaviour into graph nodes that are numbered from 0."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, partial

from ..graph import Constant, Event, Link, Node, Variable
from ..values import REF, Value
from .conversions import converted
from .cycles import CycleBreaker, node_order
from .definition import Category, NodeDefinition
from .emitter import Emitter
from .expansion import Expansion, declare_event
from .folding import fold, inspect
from .inlining import INSTANT_LOOP, VALUE_LOOP, InlinedTree, Names, ValueOrigin, passed_flows
from .model import FLOW, OBJECT, Use
from .resolving import constant_of
from .scene_index import TargetError
from .tables import MemberKey
from .terms import Term, TreeError, graph_type, zero
from .use_context import UseContext

Place = tuple[Names, str]
"""A node's path and a socket's key."""
RANDOM = ("artist/random", "math/random")
ACTING = (Category.SCENE, Category.PHYSICS)


@dataclass(eq=False)
class Fragment:
    """The graph nodes of one use, and what each socket of its trees has become."""

    context: UseContext
    inlined: InlinedTree
    owners: list[Names] = field(default_factory=list)
    """By graph node, the tree node that it is part of."""
    order: list[int] = field(default_factory=list)
    outputs: dict[Place, Term] = field(default_factory=dict)
    entries: dict[Place, Link] = field(default_factory=dict)
    exits: dict[Place, list[Link]] = field(default_factory=dict)
    errors: dict[Names, str] = field(default_factory=dict)
    lost: dict[Names, str] = field(default_factory=dict)
    """The nodes whose target is gone. They do nothing but pass their flow on."""

    @cached_property
    def keyed(self) -> dict[Hashable, int]:
        """The graph nodes, by keys that stay the same from one compile to the next."""
        found, counts = dict[Hashable, int](), dict[Hashable, int]()
        for index, (path, node) in enumerate(zip(self.owners, self.context.nodes, strict=True)):
            count = counts[path, node.op] = counts.get((path, node.op), 0) + 1
            found[path, node.op, count] = index
        return found

    @cached_property
    def entered(self) -> list[int]:
        """The graph nodes at which a flow enters a tree node, or begins."""
        nodes, owners = self.context.nodes, self.owners
        links = ((index, link.node) for index, n in enumerate(nodes) for link in n.flows.values())
        found = [target for source, target in links if owners[source] != owners[target]]
        return found + [index for index, node in enumerate(nodes) if node.is_handler]


def origin_constant(origin: ValueOrigin, use: Use) -> Term:
    """Return the constant at which a value begins. An empty object socket is Self."""
    given = use.inputs if origin.constants is None else origin.constants
    value, type_ = constant_of(origin.socket, given), origin.socket.type
    return Term(type_, Constant(use.owner if type_ == OBJECT and not value else value))


class FragmentBuilder:
    """Expands each node of a use after those that it reads, and then joins their flows."""

    def __init__(self, context: UseContext, inlined: InlinedTree) -> None:
        self._context, self._inlined, self._nodes = context, inlined, context.nodes
        self._emit = Emitter(context.tables.graph, context.nodes)
        self._made = Fragment(context, inlined, errors=dict(inlined.faults))
        self._expansions: dict[Names, Expansion] = {}
        self._origins: dict[Place, ValueOrigin] = {}
        self._random: set[Names] = set()
        """The nodes that are a random value, or read one."""
        self._awaited: list[Place] = []
        """The outputs of flow nodes that were read before those were expanded."""

    def build(self) -> Fragment:
        context, made = self._context, self._made
        for group in self._inlined.groups.values():
            for variable in group.tree.variables:
                context.declare(variable, group.names)
            for event in group.tree.events:
                declare_event(context, context.tables.declared_events[event.name])
        for path in self._expansion_order():
            self._expand(path)
        self._fill_awaited()
        for path, x in self._expansions.items():
            if x.exits:
                self._join_flows(path, x)
                self._own(path)
        self._renumber()
        self._expansions.clear()  # They refer back to the builder, which would keep all alive.
        self._fix_indices()
        made.order = node_order(self._nodes)
        if len(made.order) < len(self._nodes):
            self._break_cycles()
            made.order = node_order(self._nodes)
        return made

    def _own(self, path: Names) -> None:
        """Record that the nodes which have just been added are part of a tree node."""
        self._made.owners += [path] * (len(self._nodes) - len(self._made.owners))

    def _expansion_order(self) -> list[Names]:
        """Return the nodes, each after the value nodes that it reads. Handlers come first."""
        nodes, trees = self._inlined.nodes, self._inlined.trees
        flows = {path: trees[path[:-1]].flow_sides[path[-1]] for path in nodes}
        pending = sorted(nodes, key=lambda path: flows[path] == [False, True])
        order, is_done = [], dict[Names, bool]()
        while pending:
            path = pending[-1]
            if path in is_done:
                if not is_done[pending.pop()]:
                    is_done[path] = True
                    order.append(path)
                continue
            is_done[path] = False
            for socket in nodes[path].sockets.inputs:
                if socket.type == FLOW:
                    continue
                try:
                    origin = self._origins[path, socket.key] = self._inlined.origin(
                        path, socket.key
                    )
                except TreeError as why:
                    self._made.errors[path] = str(why)
                    continue
                if origin.node is None or any(flows[origin.node]):
                    continue
                if origin.node not in is_done:
                    pending.append(origin.node)
                elif not is_done[origin.node]:
                    self._made.errors[path] = VALUE_LOOP
        return order

    def _expand(self, path: Names) -> None:
        made, resolved, count = self._made, self._inlined.nodes[path], len(self._nodes)
        group = self._inlined.groups[path[:-1]]
        self._context.derivation.begin(path)
        begin = partial(Expansion, self._context, group, resolved, partial(self._terms, path, {}))
        x = begin()
        try:
            if resolved.kind and path not in made.errors:
                x.random_inputs = self._random_inputs(path, resolved.kind.definition)
                resolved.kind.expand(x)
                if x.draws:
                    x.precede(x.assign_all(x.draws))
        except TreeError as why:
            made.errors[path] = str(why)
        except TargetError as why:
            made.lost[path] = str(why)
        if path in made.errors or path in made.lost:
            del self._nodes[count:]
            x = begin()
            for key in [each.key for each in resolved.sockets.inputs if each.type == FLOW][:1]:
                x.chain((), *passed_flows(resolved, key), entry=key)
        for key, _, type_, _ in resolved.sockets.outputs:
            if type_ != FLOW:
                term = x.outputs.get(key)
                made.outputs[path, key] = Term(
                    type_, term.source if term else Constant(zero(type_))
                )
        for key, link in x.entries.items():
            made.entries[path, key] = link
        self._expansions[path] = x
        self._own(path)

    def _random_inputs(self, path: Names, definition: NodeDefinition) -> list[str]:
        """Note whether a node's values are random, and return the inputs that it has to draw once.

        A node that acts on the scene may take several steps, and each step would draw anew.
        """
        inputs = self._inlined.nodes[path].sockets.inputs
        origins = {each.key: self._origins.get((path, each.key)) for each in inputs if self._random}
        found = [key for key, origin in origins.items() if origin and origin.node in self._random]
        has_flows = any(self._inlined.trees[path[:-1]].flow_sides[path[-1]])
        if not has_flows and (found or definition.id in RANDOM):
            self._random.add(path)
        acts = definition.category in ACTING and definition.id.startswith("artist/")
        return found if acts and any(each.type == FLOW for each in inputs) else []

    def _terms(self, path: Names, known: dict[str, list[Term]], key: str) -> list[Term]:
        if key not in known:
            origin = self._origins[path, key]
            if origin.node is None:
                first = self._constant(origin)
            elif (place := (origin.node, origin.socket.key)) in self._made.outputs:
                first = self._made.outputs[place]
            else:
                self._awaited.append(place)
                first = Term(origin.socket.type, Link(-len(self._awaited), ""))
            terms = known[key] = [first]
            for type_ in origin.types:
                if type_ != terms[-1].type:
                    terms.append(converted(self._emit, terms[-1], type_))
        return known[key]

    def _constant(self, origin: ValueOrigin) -> Term:
        context, socket = self._context, origin.socket
        if graph_type(socket.type) == REF or not (origin.constants is None or origin.holder):
            return origin_constant(origin, context.use)
        inputs = context.derivation.inputs
        if origin.constants is not None:
            inputs = context.derivation.inputs_of(origin.holder, origin.constants)
        try:
            return Term(socket.type, fold(partial(constant_of, socket), inputs))
        except TreeError:
            context.is_copyable = False
            raise

    def _fill_awaited(self) -> None:
        """Replace each link to a node that was yet to be expanded. Such a link counts from -1."""
        outputs = self._made.outputs

        def filled(source: Constant | Link) -> Constant | Link:
            if isinstance(source, Constant) or source.node >= 0:
                return source
            return self._context.lowered(outputs[self._awaited[~source.node]]).source

        if self._awaited:
            for node in self._nodes:
                node.inputs = {name: filled(source) for name, source in node.inputs.items()}
            late = [
                (at, e) for at, e in outputs.items() if type(e.source) is Link and e.source.node < 0
            ]
            outputs.update({at: Term(type_, filled(each)) for at, (type_, each) in late})

    def _join_flows(self, path: Names, x: Expansion) -> None:
        made = self._made
        for start, targets in x.exits.items():
            links: list[Link] = []
            for target in targets:
                if isinstance(target, Link):
                    links.append(target)
                    continue
                made.exits.setdefault((path, target), []).append(start)
                try:
                    places = self._inlined.targets(path, target)
                except TreeError as why:
                    made.errors[path] = str(why)
                else:
                    links += [made.entries[each] for each in places if each in made.entries]
            if links or x.keeps_unlinked_flows:
                node = self._nodes[start.node]
                node.flows = {**node.flows, start.socket: self._emit.fan_out(links)}

    def _renumber(self) -> None:
        """Drop the values that nothing reads, and put the rest in their order of running.

        That order decides among handlers and among random numbers. Imported nodes keep theirs. The
        others go by name, which neither moving nor grouping them changes.
        """
        nodes, made = self._nodes, self._made
        mains = {x.main: x.resolved.node.origin for x in self._expansions.values() if x.main >= 0}
        idle = {x.optional for x in self._expansions.values()}
        idle -= {link.node for node in nodes for link in node.flows.values()}
        kept = [i for i, n in enumerate(nodes) if (n.has_flows or i in mains) and i not in idle]
        seen = set(kept)
        for index in kept:
            for source in nodes[index].inputs.values():
                if type(source) is Link and source.node not in seen:
                    seen.add(source.node)
                    kept.append(source.node)

        def rank(index: int) -> tuple[bool, int, Names, int]:
            origin = mains.get(index, -1)
            return origin < 0, origin, made.owners[index][::-1], index

        kept.sort(key=rank)
        moved = {old: new for new, old in enumerate(kept)}

        def link(old: Link) -> Link:
            return tuple.__new__(Link, (moved[old[0]], old[1]))  # Twice as fast as `Link`.

        nodes[:], made.owners = [nodes[i] for i in kept], [made.owners[i] for i in kept]
        for node in nodes:
            if node.flows:
                node.flows = {name: link(each) for name, each in node.flows.items()}
            node.inputs = {k: link(v) if isinstance(v, Link) else v for k, v in node.inputs.items()}
        made.entries = {
            place: link(each) for place, each in made.entries.items() if each.node in moved
        }
        made.exits = {place: [*map(link, each)] for place, each in made.exits.items()}
        made.outputs = {
            place: Term(type_, link(source) if isinstance(source, Link) else source)
            for place, (type_, source) in made.outputs.items()
            if isinstance(source, Constant) or source.node in moved
        }
        switches = self._context.switches
        switches[:] = [each._replace(node=moved[each.node]) for each in switches]

    def _fix_indices(self) -> None:
        """Let no edit or other use change a constant by which a pointer names its target."""
        for node in self._nodes:
            for name, _ in node.config["pointer"].parameters if "pointer" in node.config else ():
                if isinstance(source := node.inputs[name], Constant):
                    node.inputs = {**node.inputs, name: Constant(inspect(source))}

    def _break_cycles(self) -> None:
        context, owners = self._context, self._made.owners

        def new_event(node: int) -> int:
            key = MemberKey("loop", context.identity, owners[node])
            return context.event(key, Event(None, f"After {owners[node][-1]}", {}))

        def new_variable(source: Link, initial: Value) -> int:
            node: Node = self._nodes[source.node]
            key = MemberKey(source.socket, context.identity, owners[source.node])
            name = ".".join((*key.within, key.name))
            return context.variable(key, Variable(name, node.sockets.outputs[key.name], initial))

        breaker = CycleBreaker(self._emit, new_event, new_variable)
        breaker.run()
        owners += [owners[node] for node in breaker.served]
        self._made.errors.update({owners[node]: INSTANT_LOOP for node in breaker.endless})
