"""From the graphs of a coordinator to one Graph, with a copy of the blocks for each context."""

from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ... import limits
from ...diagnostics import Diagnostic, FlowgraphError, child, misfit, quote
from ...graph import Constant, Event, Graph, Link, Node, NodeSource, Sockets, Variable
from ...runtime.operation import operation_of
from ...scene.model import SceneModel
from ...values import DYNAMIC, Items, Value
from ..gltf.document import Document, Json, dig
from ..gltf.faults import abridged
from .advice import advise, subject_of
from .blocks.data import names_set_by
from .blocks.events import payload_of
from .boards import board_of
from .catalogue import Placed, text
from .dispatch import SCHEDULE
from .identity import EXTENSION, TRAITS
from .inference import infer
from .literals import parse
from .paths import Paths
from .sounds import clip_of, entries
from .stand_ins import position_of, positions
from .values import Ref, kind_of, socket_type
from .wiring import FaultError, Id, Size, Wiring, objects_at
from .world import FRAME, LOADED, MIRRORED, OWN, Context, World


def read_graph(document: Document, scene: SceneModel) -> tuple[Graph | None, list[Diagnostic]]:
    found: list[Diagnostic] = []
    try:
        graph = _Reader(document.json, scene, found).read()
    except FaultError as fault:
        graph = None
        found.append(fault.diagnostic)
    except FlowgraphError as fault:
        graph, found = None, found + fault.diagnostics
    return graph, abridged(found)


class _Reader:
    def __init__(self, root: Json, scene: SceneModel, found: list[Diagnostic]) -> None:
        carrier, self._found = root["extensions"][EXTENSION], found
        source = carrier.get("flowGraph") if isinstance(carrier, dict) else None
        location = "" if source and FRAME in carrier else f"/extensions/{EXTENSION}/flowGraph"
        if not isinstance(source, dict):
            raise FaultError(misfit("a graph", source), location)
        is_legacy = "_flowGraphs" not in source
        self._sources = (
            [(source, location)] if is_legacy else list(objects_at(source, "_flowGraphs", location))
        )
        is_right_handed = any(each.get("rightHanded") is True for each, _ in self._sources)
        frame = carrier[FRAME] if carrier.get(FRAME) in (OWN, MIRRORED) else LOADED
        self._world = world = World(root, scene, frame, is_right_handed)
        world.is_synchronous = source.get("dispatchEventsSynchronously") is not False
        world.sounds = {each["name"]: clip_of(each) for each in entries(source)}
        scene.are_flags_inherited = False
        world.paths = Paths(world)
        self._graph = Graph(
            TRAITS, SCHEDULE, location, variables=world.variables, events=world.events
        )
        self._has_places = any(dig(each, "editorData/locations") for each, _ in self._sources)
        self._positions = positions(source)
        self._placed: list[Placed] = []
        self._targets: dict[Link, list[Link]] = {}
        self._events: dict[str, int] = {}
        self._names: set[str] = set()
        self._missing: dict[str, None] = {}

    def read(self) -> Graph | None:
        graph, world = self._graph, self._world
        size = Size(graph.location)
        wirings = [Wiring(each, at, self._find, self._found, size) for each, at in self._sources]
        if self._found:
            return None
        copies = self._contexts()
        world.ops = {each.block.op for wiring in wirings for each in wiring.blocks}
        numbers = [0]
        for wiring in wirings:
            numbers.append(numbers[-1] + len(wiring.blocks))
        for context, (_, _, source, at) in enumerate(copies):
            self._declare(context, source, at)
        # The first context of each graph comes first, so that its nodes keep their indices.
        for context in sorted(range(len(copies)), key=lambda each: copies[each][1] > 0):
            number, _, source, at = copies[context]
            self._place(wirings[number], context, source, at, numbers[number])
        self._sort()
        infer(graph, self._placed, world)
        self._finish()
        graph.name = (
            ", ".join(str(each["name"]) for each, _ in self._sources[:4] if each.get("name"))
            or None
        )
        self._found += advise(graph, self._placed, world, list(self._missing))
        return graph

    def _find(self, reference: Json) -> Ref | None:
        found = self._world.find(reference, position_of(reference, self._positions))
        if found is None and "Sound" not in str(reference.get("className", "Sound")):
            self._missing[reference.get("name") or reference["id"]] = None
        return found

    def _contexts(self) -> list[tuple[int, int, Json, str]]:
        """Each with its graph, and its place in that. A graph without one gets an empty one."""
        copies, labels = [], []
        for number, (source, at) in enumerate(self._sources):
            own = list(objects_at(source, "executionContexts", at)) or [({}, at)]
            for place, (context, where) in enumerate(own):
                copies.append((number, place, context, where))
                parts = [str(source.get("name") or f"Graph {number + 1}")] * (
                    len(self._sources) > 1
                )
                parts += [str(context.get("name") or f"Context {place}")] * (len(own) > 1)
                labels.append("/".join(parts))
        counts = Counter(labels)
        for index, (label, (number, *_)) in enumerate(zip(labels, copies, strict=True)):
            self._world.contexts.append(
                Context(f"{label} #{index}" if counts[label] > 1 else label, number, {})
            )
        return copies

    def _values(self, source: Json, key: str, at: str) -> Iterator[tuple[str, Value]]:
        given = source.get(key) or {}
        if not isinstance(given, dict):
            raise FaultError(misfit("an object", given), f"{at}/{key}")
        for name, value in given.items():
            try:
                yield name, parse(value, self._find)
            except ValueError as why:
                raise FaultError(
                    f"The value cannot be read: {why}.", child(at, key, name)
                ) from None

    def _declare(self, context: int, source: Json, at: str) -> None:
        for name, value in self._values(source, "_userVariables", at):
            self._variable(context, name, value)

    def _variable(self, context: int, name: str, initial: Value = None) -> int:
        """The first context that has a variable of some name keeps it plain."""
        label, _, known = self._world.contexts[context]
        if name not in known:
            known[name] = len(self._graph.variables)
            shown = f"{name}@{label}" if name in self._names else name
            self._names.add(name)
            self._graph.variables.append(Variable(shown, DYNAMIC, initial))
        return known[name]

    def _place(
        self, wiring: Wiring, context: int, source: Json, at: str, first_number: int
    ) -> None:
        graph, world, first = self._graph, self._world, len(self._placed)
        label, number, _ = world.contexts[context]
        own = [
            Placed(each.block, each.config, each.shape, world, number, context)
            for each in wiring.blocks
        ]
        for id_, value in self._values(source, "_connectionValues", at):
            link = wiring.sockets["dataInputs"].get(id_) or wiring.sockets["dataOutputs"].get(id_)
            if link and value is not None:
                own[link.node].saved[link.socket] = value
        for index, (p, saved) in enumerate(zip(own, wiring.blocks, strict=True)):
            for name, default in saved.defaults.items():
                link = wiring.sources.get(Link(index, name))
                p.inputs[name] = (
                    Link(first + link.node, link.socket)
                    if link
                    else Constant(p.saved.get(name, default))
                )
            source_ = NodeSource(saved.location, first_number + index, "", label)
            sockets = Sockets({}, {}, p.shape.entries, p.shape.exits)
            graph.nodes.append(
                Node(p.block.op, sockets, {}, p.inputs, {}, first + index, source=source_)
            )
        self._placed += own
        for index, p in enumerate(own, first):
            try:
                graph.nodes[index].config = {"block": p, **self._members(p)}
            except ValueError as why:
                raise FaultError(f"The block cannot be read: {why}.", graph.locate(index)) from None
        for (index, name), targets in wiring.targets.items():
            self._targets[Link(first + index, name)] = [
                Link(first + i, socket) for i, socket in targets
            ]
        ids = {
            each.id: first + i for i, each in enumerate(wiring.blocks) if isinstance(each.id, Id)
        }
        if self._has_places and own:
            members = range(first, first + len(own))
            graph.saved_layouts.append(
                board_of(self._sources[number][0], label or "All blocks", ids, members)
            )

    def _members(self, p: Placed) -> dict[str, Any]:
        """The variables and the event that a block names."""
        name = p.block.op.removeprefix("babylon/")
        if name == "GetVariable":
            return {"variable": self._variable(p.context, text(p.config, "variable"))}
        if name == "SetVariable":
            names = names_set_by(p.config).values()
            return {"variables": tuple(self._variable(p.context, each) for each in names)}
        if name in ("SendCustomEvent", "ReceiveCustomEvent"):
            return {"event": self._event(text(p.config, "eventId"), payload_of(p.config))}
        if name == "SetProperty" and p.inputs["object"][1:] == ("userVariables",):
            path = p.constant("propertyName")
            if isinstance(path, str) and "." not in path:
                self._variable(p.context, path)
        return {}

    def _event(self, id_: str, payload: dict[str, Value]) -> int:
        index = self._events.setdefault(id_, len(self._events))
        if index == len(self._graph.events):
            self._graph.events.append(Event(id_, None, {}))
        values: Any = self._graph.events[index].values
        for name, default in payload.items():
            # Where blocks differ on a default, each receiver fills in its own.
            is_agreed = name not in values or repr(values[name].initial) == repr(default)
            initial = default if is_agreed else None
            values[name] = Variable(name, socket_type(kind_of(initial)), initial)
        if len(values) > limits.EVENT_VALUES:
            raise ValueError(f"an event has at most {limits.EVENT_VALUES} values")
        return index

    def _sort(self) -> None:
        """What an execution block gives is stored, so only data blocks have an order."""
        graph, nodes = self._graph, self._graph.nodes
        computed = {
            i: [s for s in node.input_nodes if not nodes[s].has_flows]
            for i, node in enumerate(nodes)
            if not node.has_flows
        }
        try:
            order = list(TopologicalSorter(computed).static_order())
        except CycleError as cycle:
            numbers = sorted({graph.source_of(each).number for each in cycle.args[1]})
            raise FaultError(
                f"The values of blocks {quote(numbers)} form a loop.",
                graph.locate(cycle.args[1][0]),
            ) from None
        graph.order = [i for i in range(len(nodes)) if i not in computed] + order

    def _finish(self) -> None:
        graph, world = self._graph, self._world
        for index, kind in enumerate(world.kinds):
            graph.variables[index] = graph.variables[index]._replace(type=socket_type(kind))
        several = [
            i for i, node in enumerate(graph.nodes) if len(node.config.get("variables", ())) > 1
        ]
        upstream = graph.with_inputs(several)
        for index, p in enumerate(self._placed):
            node = graph.nodes[index]
            for name in dict.fromkeys((*p.shape.exits, "error")):
                if targets := self._targets.get(Link(index, name)):
                    node.flows = {**node.flows, name: graph.fan_out(index, targets)}
            takes, gives = (
                {s: socket_type(k) for s, k in side.items()} for side in (p.takes, p.gives)
            )
            exits = tuple(dict.fromkeys((*p.shape.exits, *node.flows)))
            node.sockets = Sockets(takes, gives, p.shape.entries, exits)
            op = operation_of(node)
            usage = op.usage_of(node) if op.is_custom else p.block.usage(p)
            node.usage = usage._replace(names=(*self._named_by(node, p), *usage.names))
            node.source = graph.source_of(index)._replace(subject=subject_of(graph, index, p))
            if p.block.is_cached and index in upstream:
                node.config = {**node.config, "isCached": True}

    def _named_by(self, node: Node, p: Placed) -> Iterator[Ref]:
        values = [each.value for each in p.inputs.values() if isinstance(each, Constant)]
        values.append(p.config.get("value"))
        if "variable" in node.config:
            values.append(self._graph.variables[node.config["variable"]].initial)
        for value in values:
            yield from (
                x for x in (value if isinstance(value, Items) else [value]) if type(x) is Ref
            )
