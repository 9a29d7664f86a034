"""Adds a fragment to the graph: for the use that it was compiled for, or for a like one.

Uses of one tree mostly differ only in their targets. So the questions that the first asked of the
scene are asked again for the next, and if the answers differ only in indices, its nodes are copied.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..diagnostics import child
from ..formats.gltf.references import LIGHTS, OWNER
from ..graph import NO_USAGE, Constant, Link, Node, NodeSource, Sockets, Usage, Variable
from ..ops import REGISTRY
from ..pointer_template import PointerTemplate
from ..values import REF, Value
from .folding import constant_in, is_per_use
from .fragment import Fragment
from .model import Instance, NodePath, Target, Use
from .scene_index import Look, NodeAxes, NodeIndex, Part, SceneIndex, TargetError
from .tables import GraphTables, MemberKey, VariantSwitch
from .terms import NodeIndexConstant, graph_type
from .use_context import possessive, qualified

REMOVED, NO_PATH = Node("", Sockets(), {}, {}, {}, 0, supported=False), NodePath(-1, ())
"""What is at an index whose node is yet to be copied, or has been removed by a patch."""
BY_INDEX = {"axes": "/nodes", "is_see_through": "/materials"}
"""The questions about something that is given by its index, with what it is an index into."""


class Question(NamedTuple):
    """A call of a `SceneIndex` method, without its `within`, and what it returned or raised."""

    method: str
    arguments: tuple[Value, ...]
    answer: Value


class RecordingIndex:
    """A `SceneIndex` that passes each question on, and keeps it."""

    def __init__(self, scene: SceneIndex) -> None:
        self._scene = scene
        self.questions: dict[Hashable, Question] = {}
        self.is_complete = True
        """Whether those tell all that a use depends on. Not if it has asked for whole lists."""

    def _ask(self, method: str, within: Instance, *arguments: Value) -> Value:
        key = (method, *map(id, arguments))
        if key not in self.questions:
            try:
                answer = getattr(self._scene, method)(*arguments, within)
            except TargetError as why:
                self.questions[key, str(why)] = Question(method, arguments, why)
                raise
            self.questions[key] = Question(method, arguments, answer)
        return self.questions[key].answer

    def _ask_scene(self, method: str, *arguments: Value) -> Value:
        """Pass on a question whose answer is the same in every instance."""
        answer = getattr(self._scene, method)(*arguments)
        self.questions[method, *arguments] = Question(method, arguments, answer)
        return answer

    def node(self, target: Target, within: Instance) -> int:
        return int(self._ask("node", within, target))

    def placing_node(self, target: Target, within: Instance) -> int:
        return int(self._ask("placing_node", within, target))

    def parent_node(self, target: Target, within: Instance) -> int | None:
        found: int | None = self._ask("parent_node", within, target)
        return found

    def axes(self, node: int) -> NodeAxes:
        found: NodeAxes = self._ask_scene("axes", node)
        return found

    def body(self, target: Target, within: Instance) -> int:
        return int(self._ask("body", within, target))

    def trigger(self, target: Target, within: Instance) -> int:
        return int(self._ask("trigger", within, target))

    def body_nodes(self, top: int | None) -> list[int]:
        self.is_complete = False
        return list(self._ask_scene("body_nodes", top))

    def gravity_strength(self) -> float:
        return float(self._ask_scene("gravity_strength"))

    def member(self, target: Target, within: Instance) -> str:
        return str(self._ask("member", within, target))

    def own_materials(self, target: Target, within: Instance) -> list[int]:
        return list(self._ask("own_materials", within, target))

    def first_material(self, target: Target, within: Instance) -> Target:
        found: Target = self._ask("first_material", within, target)
        return found

    def is_see_through(self, material: int) -> bool:
        return bool(self._ask_scene("is_see_through", material))

    def material_looks(
        self, target: Target, material: Target | None, within: Instance
    ) -> list[Look]:
        return list(self._ask("material_looks", within, target, material))

    def variant_looks(self, name: str, within: Instance) -> list[list[Look]]:
        self.is_complete = False
        return list(self._ask("variant_looks", within, name))

    def parts(self, whole: Target, within: Instance) -> list[Part]:
        self.is_complete = False
        return list(self._ask("parts", within, whole))

    def light(self, target: Target, within: Instance) -> tuple[int, float]:
        index, intensity = self._ask("light", within, target)
        return index, intensity

    def shape_key(self, target: Target, name: str, within: Instance) -> str:
        return str(self._ask("shape_key", within, target, name))

    def animation(self, action: Target | None, target: Target | None, within: Instance) -> int:
        return int(self._ask("animation", within, action, target))


def _pointers(method: str, answer: Value) -> tuple[list[str], Value]:
    """Return the members of the scene that an answer names, and whatever else it says."""
    if answer is None or method == "first_material":
        return [], (answer,)
    if method in ("node", "placing_node", "parent_node", "body", "trigger"):
        return [f"/nodes/{answer}"], None
    if method == "material_looks":
        return [f"/nodes/{node}" for look in answer for node in look], len(answer)
    if method == "own_materials":
        return [f"/materials/{each}" for each in answer], len(answer)
    if method == "light":
        return [f"{LIGHTS}/{answer[0]}"], answer[1]
    if method == "animation":
        return [f"/animations/{answer}"], None
    match = OWNER.match(answer)
    return ([match[0]], (match[1], answer[match.end() :])) if match else ([], answer)


def likeness(use: Use) -> Hashable:
    """Return what two uses need to have in common for one's nodes to be copied for the other."""
    given = (use.inputs.get(s.key, s.default) for s in use.tree.inputs if graph_type(s.type) == REF)
    return use.tree, use.owner is None, *(v.kind if isinstance(v, Target) else v for v in given)


def with_own_targets(use: Use) -> Use:
    """Return a use with copies of its targets, which `is` tells from equal ones in its tree."""
    given = {each.key: each.default for each in use.tree.inputs} | dict(use.inputs)
    inputs = {k: Target(*v) if isinstance(v, Target) else v for k, v in given.items()}
    return use._replace(owner=use.owner and Target(*use.owner), inputs=inputs)


def ask_again(
    questions: Mapping[Hashable, Question],
    first: Use,
    use: Use,
    scene: NodeIndex,
    known: Mapping[str, str] | None = None,
) -> dict[str, str] | None:
    """Return the pointers that replace the first use's, or None if more than those differs.

    `known` has those that earlier questions have given.
    """
    given = with_own_targets(use).inputs
    own = {id(v): given.get(k) for k, v in first.inputs.items() if isinstance(v, Target)}
    if first.owner:
        own[id(first.owner)] = use.owner
    renamed = dict(known or {})
    for method, arguments, answer in questions.values():
        try:
            if method == "gravity_strength":
                continue
            if collection := BY_INDEX.get(method):
                member = renamed.get(pointer := f"{collection}/{arguments[0]}", pointer)
                if getattr(scene, method)(int(member.rpartition("/")[2])) != answer:
                    return None
                continue
            new = getattr(scene, method)(*(own.get(id(a), a) for a in arguments), use.instance)
        except TargetError as why:
            if isinstance(answer, TargetError) and answer.args == why.args:
                continue
            return None
        if isinstance(answer, TargetError):
            return None
        (before, rest), (after, new_rest) = _pointers(method, answer), _pointers(method, new)
        if rest != new_rest:
            return None
        if any(renamed.setdefault(a, b) != b for a, b in zip(before, after, strict=True)):
            return None
    return renamed


@dataclass(slots=True)
class PlacedUse:
    """A use whose nodes are in the graph."""

    fragment: Fragment
    use: Use
    identity: Hashable
    indices: Sequence[int]
    """By node of the fragment, its copy in the graph."""
    renamed: Mapping[str, str]
    values: list[Value]
    """What follows from its inputs, by the steps of the fragment's `Derivation`."""

    def pointer(self, text: Value) -> Value:
        """Return what a pointer of the fragment is for this use. Other values stay as they are."""
        match = OWNER.match(text) if self.renamed and type(text) is str else None
        return self.renamed.get(match[0], match[0]) + text[match.end() :] if match else text

    def key(self, key: MemberKey) -> MemberKey:
        use = None if key.use is None else self.identity
        return MemberKey(key.name, use, key.within, key.pointer and self.pointer(key.pointer))

    def variable(self, index: int) -> Variable:
        """Return the use's declaration for a variable of the fragment."""
        context = self.fragment.context
        variable = context.declarations[index]
        if context.variables[index].use is None:
            return variable
        name = (variable.name or "").removeprefix(qualified(context.use, "") or "")
        return Variable(qualified(self.use, name), variable.type, self.pointer(variable.initial))


class NodeCopier:
    """Copies a fragment's nodes, or some of them. What all copies share is worked out once."""

    def __init__(self, fragment: Fragment, among: Iterable[int] | None = None) -> None:
        self._fragment, inlined, nodes = fragment, fragment.inlined, fragment.context.nodes
        chosen = [(i, nodes[i]) for i in (range(len(nodes)) if among is None else among)]
        self._places = {
            path: (child("", *path), *inlined.words_for(path))
            for path in dict.fromkeys(fragment.owners[index] for index, _ in chosen)
        }
        self._rows = [
            (i, n, fragment.owners[i], _links(n.inputs), _links(n.flows), _derived(n), _is_bound(n))
            for i, n in chosen
        ]

    def place(self, placed: PlacedUse, position: int, tables: GraphTables) -> None:
        """Add the nodes, variables and events of the use at a position among the uses."""
        graph, at = tables.graph, placed.indices
        graph.nodes += [REMOVED] * len(at)
        tables.paths += [NO_PATH] * len(at)
        self.copy(placed, position, tables, *members_of(placed, tables))
        graph.order += map(at.__getitem__, self._fragment.order)
        tables.switches += [
            VariantSwitch(at[node], placed.pointer(authored), placed.pointer(shown))
            for node, authored, shown in self._fragment.context.switches
        ]

    def copy(
        self,
        placed: PlacedUse,
        position: int,
        tables: GraphTables,
        variables: Mapping[int, int],
        events: Mapping[int, int],
    ) -> None:
        """Put the nodes at a use's indices, with its variables and events for the fragment's."""
        at, new, whose = placed.indices, tuple.__new__, possessive(placed.use)
        places = {
            path: (f"/behaviours/{position}{end}", whose + tree, title, NodePath(position, path))
            for path, (end, tree, title) in self._places.items()
        }
        nodes, paths = tables.graph.nodes, tables.paths
        # This loop runs for every node of every use, so it avoids the named tuples' constructors.
        for own, old, path, reads, flows, derived, is_bound in self._rows:
            index, inputs = at[own], old.inputs
            if reads or derived:
                inputs = {**inputs}
                for name, source, socket in reads:
                    inputs[name] = new(Link, (at[source], socket))
                for name, constant in derived:
                    inputs[name] = constant_in(constant, placed.values)
            targets = {}
            for name, target, socket in flows:
                targets[name] = new(Link, (at[target], socket))
            location, context, title, paths[index] = places[path]
            origin = new(NodeSource, (location, index, "", context, title))
            node = nodes[index] = Node(
                old.op,
                old.sockets,
                old.config,
                inputs,
                targets,
                index,
                old.supported,
                (),
                origin,
                old.usage,
            )
            if is_bound:
                _rebind(node, placed, variables, events)


def members_of(placed: PlacedUse, tables: GraphTables) -> tuple[dict[int, int], dict[int, int]]:
    """Return the variables and events that a use has in place of its fragment's. Add new ones."""
    context = placed.fragment.context
    variables = {
        index: tables.variable(placed.key(key), placed.variable(index))
        for index, key in context.variables.items()
    }
    events = {
        index: tables.event(placed.key(key), context.tables.graph.events[index])
        for index, key in context.events.items()
    }
    return variables, events


def _links(sources: Mapping[str, Constant | Link]) -> list[tuple[str, int, str]]:
    return [(name, *each) for name, each in sources.items() if isinstance(each, Link)]


def _derived(node: Node) -> list[tuple[str, Constant]]:
    inputs = node.inputs.items()
    return [
        (name, each) for name, each in inputs if isinstance(each, Constant) and is_per_use(each)
    ]


def _is_bound(node: Node) -> bool:
    """Whether a node may name a variable, an event or a member of the scene."""
    return node.usage is not NO_USAGE or REF in node.sockets.inputs.values()


def _rebind(
    node: Node, placed: PlacedUse, variables: Mapping[int, int], events: Mapping[int, int]
) -> None:
    """Let a copied node name its own use's variables, events and members of the scene."""
    config = node.config
    if REF in node.sockets.inputs.values():
        node.inputs = {
            name: Constant(placed.pointer(each.value)) if type(each) is Constant else each
            for name, each in node.inputs.items()
        }
    if isinstance(index := node.inputs.get("nodeIndex"), NodeIndexConstant):
        moved = placed.pointer(f"/nodes/{index.value}")
        node.inputs = {**node.inputs, "nodeIndex": Constant(int(moved.rpartition("/")[2]))}
    if "pointer" in config:
        old = config["pointer"]
        text = placed.pointer(old.text)
        if text == old.text:
            return
        # Only the member's index differs, and no parameter comes before it.
        pairs = zip(old.segments, old.text.split("/")[1:], text.split("/")[1:], strict=True)
        segments = tuple([kept if was == now else now for kept, was, now in pairs])
        node.config = {**config, "pointer": PointerTemplate(text, segments, old.parameters)}
        if not old.parameters:
            named, (reads, writes) = (text,), node.usage[:2]
            node.usage = Usage(reads and named, writes and named, named, property=text)
            return
    elif "variable" in config:
        node.config = {**config, "variable": variables[config["variable"]]}
    elif "variables" in config:
        node.config = {"variables": tuple([variables[each] for each in config["variables"]])}
        ids, (types, outputs, entries, exits) = [*map(str, node.config["variables"])], node.sockets
        node.inputs = dict(zip(ids, node.inputs.values(), strict=True))
        node.sockets = Sockets(dict(zip(ids, types.values(), strict=True)), outputs, entries, exits)
    elif "event" in config:
        node.config = {"event": events[config["event"]]}
    elif "nodeIndex" in config:
        pointer = placed.pointer(f"/nodes/{config['nodeIndex']}")
        node.config = {"nodeIndex": int(pointer.rpartition("/")[2])}
    if node.supported:
        node.usage = REGISTRY[node.op].usage_of(node)
