"""Reads the graphs of a coordinator into one Graph, with a copy of the blocks for each context."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import accumulate

from ... import limits
from ...diagnostics import Diagnostic, FlowgraphError, misfit, quote
from ...graph import Constant, Event, Graph, Link, Node, NodeSource, Sockets, Variable
from ...runtime.operation import operation_of
from ...scene.model import VISIBLE, SceneModel
from ...values import DYNAMIC, Items, Value
from ..gltf.document import Document, Json, dig
from ..gltf.faults import abridged
from ..gltf.properties import FLAGS
from .block_definition import BlockInstance, text_setting
from .blocks.data import names_set_by
from .blocks.events import payload_of
from .bodies import use_havoks_defaults
from .coordinator import Coordinator
from .dispatch import SCHEDULE
from .execution_context import ExecutionContext
from .identity import EXTENSION, TRAITS
from .lint import lint
from .saved_graph import Id, MalformedGraphError, SavedContext, SavedGraph, SizeCounter, objects_at
from .saved_layout import read_layout
from .scene import COORDINATES, LOADED, MIRRORED, OWN, BabylonScene
from .sounds import clip_of, entries
from .stand_ins import position_of, positions
from .subjects import subject_of
from .third_party import custom_settings
from .type_inference import infer
from .values import Ref, socket_type, type_of


def read_graph(document: Document, scene: SceneModel) -> tuple[Graph | None, list[Diagnostic]]:
    """Return a document's Babylon graph, or None if it is rejected, and the diagnostics."""
    found: list[Diagnostic] = []
    try:
        graph = _Reader(document.json, scene, found).read()
    except MalformedGraphError as fault:
        graph = None
        found.append(fault.diagnostic)
    except FlowgraphError as fault:
        graph, found = None, found + fault.diagnostics
    return graph, abridged(found)


def _snippet_notice(source: Json, location: str) -> Iterator[Diagnostic]:
    if id_ := source.get("sceneSnippetId"):
        message = (
            f"The graph was made for the scene of Playground snippet {quote(id_)}, which is not "
            "fetched. It acts on the scene that you give it, or else on stand-ins."
        )
        yield Diagnostic("scene-snippet", "info", message, f"{location}/sceneSnippetId")


class _Reader:
    def __init__(self, root: Json, model: SceneModel, found: list[Diagnostic]) -> None:
        extension, self._found = root["extensions"][EXTENSION], found
        source = extension.get("flowGraph") if isinstance(extension, dict) else None
        location = (
            "" if source and COORDINATES in extension else f"/extensions/{EXTENSION}/flowGraph"
        )
        if not isinstance(source, dict):
            raise MalformedGraphError(misfit("a graph", source), location)
        is_legacy = "_flowGraphs" not in source
        self._sources = (
            [(source, location)] if is_legacy else list(objects_at(source, "_flowGraphs", location))
        )
        is_right_handed = any(each.get("rightHanded") is True for each, _ in self._sources)
        coordinates = (
            extension[COORDINATES] if extension.get(COORDINATES) in (OWN, MIRRORED) else LOADED
        )
        self._found += _snippet_notice(source, location)
        self._coordinator = coordinator = Coordinator(
            BabylonScene(root, model, coordinates, is_right_handed)
        )
        coordinator.is_synchronous = source.get("dispatchEventsSynchronously") is not False
        coordinator.sounds = {each["name"]: clip_of(each) for each in entries(source)}
        # Babylon's loader has nodes inherit their visibility if the file uses that extension.
        used = root.get("extensionsUsed")
        is_inherited = coordinates == LOADED and type(used) is list and FLAGS[VISIBLE] in used
        model.own_flags = FLAGS.keys() - {VISIBLE} if is_inherited else FLAGS.keys()
        use_havoks_defaults(model)
        self._graph = Graph(
            TRAITS, SCHEDULE, location, variables=coordinator.variables, events=coordinator.events
        )
        self._has_layout = any(dig(each, "editorData/locations") for each, _ in self._sources)
        self._positions = positions(source)
        self._instances: list[BlockInstance] = []
        self._targets: dict[Link, list[Link]] = {}
        self._events: dict[str, int] = {}
        self._event_values: list[dict[str, Variable]] = []
        self._names: set[str] = set()
        self._missing: dict[str, None] = {}

    def read(self) -> Graph | None:
        graph, coordinator = self._graph, self._coordinator
        saved_graphs = self._playable_graphs()
        if self._sources and not saved_graphs:
            return None
        copies = self._contexts(saved_graphs)
        coordinator.ops = {
            each.definition.op for saved in saved_graphs.values() for each in saved.blocks
        }
        listed = (each.get("allBlocks") for each, _ in self._sources)
        numbers = [0, *accumulate(len(each) if type(each) is list else 0 for each in listed)]
        for context, (_, _, saved) in enumerate(copies):
            for name, value in saved.variables.items():
                self._variable(context, name, value)
        # The first context of each graph comes first, so that its nodes keep their indices.
        for context in sorted(range(len(copies)), key=lambda each: copies[each][1] > 0):
            number, _, saved = copies[context]
            self._instantiate(saved_graphs[number], context, saved, numbers[number])
        self._sort()
        infer(graph, self._instances, coordinator)
        self._finish()
        graph.name = (
            ", ".join(str(each["name"]) for each, _ in self._sources[:4] if each.get("name"))
            or None
        )
        self._found += lint(graph, self._instances, coordinator, list(self._missing))
        return graph

    def _find(self, reference: Json) -> Ref | None:
        found = self._coordinator.scene.find(reference, position_of(reference, self._positions))
        if found is None and "Sound" not in str(reference.get("className", "Sound")):
            self._missing[reference.get("name") or reference["id"]] = None
        return found

    def _playable_graphs(self) -> dict[int, SavedGraph]:
        """Read each graph, and return those without a fault, by their index in the file."""
        size, playable, room = SizeCounter(self._graph.location), {}, limits.FAULTS
        has_gltf = self._coordinator.scene.coordinates == LOADED
        for number, (source, at) in enumerate(self._sources):
            saved = SavedGraph(source, at, self._find, has_gltf)
            saved.read(size, room)
            room -= len(saved.faults)
            result = (
                f" So {quote(self._name_of(number))} does not run." if self._sources[1:] else ""
            )
            self._found += (replace(each, message=each.message + result) for each in saved.faults)
            if not saved.faults:
                playable[number] = saved
                self._found += saved.warnings
        return playable

    def _name_of(self, number: int) -> str:
        return str(self._sources[number][0].get("name") or f"Graph {number + 1}")

    def _contexts(self, graphs: dict[int, SavedGraph]) -> list[tuple[int, int, SavedContext]]:
        """Add the execution contexts of some graphs to the coordinator.

        Return each of them, after its graph's index and its own index in that graph.
        """
        copies, labels = [], []
        for number, saved in graphs.items():
            for place, context in enumerate(saved.contexts):
                copies.append((number, place, context))
                parts = [self._name_of(number)] if len(self._sources) > 1 else []
                labels.append("/".join([*parts, context.name] if saved.contexts[1:] else parts))
        counts = Counter(labels)
        for index, (label, (number, _, context)) in enumerate(zip(labels, copies, strict=True)):
            unique = f"{label} #{index}" if counts[label] > 1 else label
            self._coordinator.contexts.append(ExecutionContext(unique, number, {}))
            if context.is_logged:
                self._graph.logged_contexts.add(unique)
        return copies

    def _variable(self, context: int, name: str, initial: Value = None) -> int:
        """Return the index of a context's variable, which is added if it is new.

        If an earlier context has a variable of that name, this one is shown as `name@context`.
        """
        label, _, known = self._coordinator.contexts[context]
        if name not in known:
            known[name] = len(self._graph.variables)
            shown = f"{name}@{label}" if name in self._names else name
            self._names.add(name)
            self._graph.variables.append(Variable(shown, DYNAMIC, initial))
        return known[name]

    def _instantiate(
        self, saved_graph: SavedGraph, context: int, values: SavedContext, first_number: int
    ) -> None:
        """Add a node for each block of a graph, in one context."""
        graph, coordinator, first = self._graph, self._coordinator, len(self._instances)
        label, number, _ = coordinator.contexts[context]
        own = [
            BlockInstance(
                each.definition,
                each.config,
                each.sockets,
                coordinator,
                coordinator.scene,
                number,
                context,
            )
            for each in saved_graph.blocks
        ]
        for id_, value in values.socket_values.items():
            link = saved_graph.socket_ids["dataInputs"].get(id_) or saved_graph.socket_ids[
                "dataOutputs"
            ].get(id_)
            if link and value is not None:
                own[link.node].saved[link.socket] = value
        for index, (instance, saved) in enumerate(zip(own, saved_graph.blocks, strict=True)):
            origin = saved_graph.origins[index]
            instance.saved = own[origin].saved
            for name, default in saved.defaults.items():
                link = saved_graph.sources.get(Link(index, name))
                instance.inputs[name] = (
                    Link(first + link.node, link.socket)
                    if link
                    else Constant(instance.saved.get(name, default))
                )
                if link:
                    own[link.node].linked_outputs.add(link.socket)
            source_ = NodeSource(saved.location, first_number + origin, "", label)
            sockets = Sockets(
                {}, {}, instance.sockets.signal_inputs, instance.sockets.signal_outputs
            )
            graph.nodes.append(
                Node(
                    instance.definition.op,
                    sockets,
                    {},
                    instance.inputs,
                    {},
                    first + origin,
                    source=source_,
                )
            )
        self._instances += own
        for index, instance in enumerate(own, first):
            try:
                graph.nodes[index].config = {"block": instance, **self._members(instance)}
            except ValueError as why:
                raise MalformedGraphError(
                    f"The block cannot be read: {why}.", graph.locate(index)
                ) from None
        for (index, name), targets in saved_graph.targets.items():
            self._targets[Link(first + index, name)] = [
                Link(first + i, socket) for i, socket in targets
            ]
        ids = {
            each.id: first + i
            for i, each in enumerate(saved_graph.blocks)
            if isinstance(each.id, Id)
        }
        if self._has_layout and own:
            members = range(first, first + len(own))
            graph.saved_layouts.append(
                read_layout(self._sources[number][0], label or "All blocks", ids, members)
            )

    def _members(self, instance: BlockInstance) -> dict[str, Value]:
        """Return a custom block's settings, or the variables and the event that a block names."""
        name = instance.definition.op.removeprefix("babylon/")
        if name == instance.definition.op:
            return custom_settings(name, instance.config)
        if name == "GetVariable":
            return {
                "variable": self._variable(
                    instance.context, text_setting(instance.config, "variable")
                )
            }
        if name == "SetVariable":
            names = names_set_by(instance.config).values()
            return {"variables": tuple(self._variable(instance.context, each) for each in names)}
        if name in ("SendCustomEvent", "ReceiveCustomEvent"):
            return {
                "event": self._event(
                    text_setting(instance.config, "eventId"), payload_of(instance.config)
                )
            }
        if name == "SetProperty" and instance.inputs["object"][1:] == ("userVariables",):
            path = instance.constant("propertyName")
            if isinstance(path, str) and "." not in path:
                self._variable(instance.context, path)
        return {}

    def _event(self, id_: str, payload: dict[str, Value]) -> int:
        index = self._events.setdefault(id_, len(self._events))
        if index == len(self._graph.events):
            self._event_values.append({})
            self._graph.events.append(Event(id_, None, self._event_values[index]))
        values = self._event_values[index]
        for name, default in payload.items():
            # Where blocks differ on a default, each receiver fills in its own.
            is_agreed = name not in values or repr(values[name].initial) == repr(default)
            initial = default if is_agreed else None
            values[name] = Variable(name, socket_type(type_of(initial)), initial)
        if len(values) > limits.EVENT_VALUES:
            raise ValueError(f"an event has at most {limits.EVENT_VALUES} values")
        return index

    def _sort(self) -> None:
        """Order the data blocks by their links.

        Execution blocks store their outputs, so go first.
        """
        graph, nodes = self._graph, self._graph.nodes
        computed = {
            i: [s for s in node.input_nodes if not nodes[s].has_flows]
            for i, node in enumerate(nodes)
            if not node.has_flows
        }
        order = list(TopologicalSorter(computed).static_order())
        graph.order = [i for i in range(len(nodes)) if i not in computed] + order

    def _finish(self) -> None:
        """Give each node its flows, typed sockets, usage and subject."""
        graph, coordinator = self._graph, self._coordinator
        for index, value_type in enumerate(coordinator.variable_types):
            graph.variables[index] = graph.variables[index]._replace(type=socket_type(value_type))
        several = [
            i for i, node in enumerate(graph.nodes) if len(node.config.get("variables", ())) > 1
        ]
        upstream = graph.with_inputs(several)
        for index, instance in enumerate(self._instances):
            node = graph.nodes[index]
            for name in dict.fromkeys((*instance.sockets.signal_outputs, "error")):
                if targets := self._targets.get(Link(index, name)):
                    node.flows = {**node.flows, name: graph.fan_out(index, targets)}
            input_types, output_types = (
                {s: socket_type(k) for s, k in side.items()}
                for side in (instance.input_types, instance.output_types)
            )
            exits = tuple(dict.fromkeys((*instance.sockets.signal_outputs, *node.flows)))
            node.sockets = Sockets(input_types, output_types, instance.sockets.signal_inputs, exits)
            op = operation_of(node)
            usage = op.usage_of(node) if op.is_custom else instance.definition.usage(instance)
            node.usage = usage._replace(names=(*self._named_by(node, instance), *usage.names))
            node.source = graph.source_of(index)._replace(
                subject=subject_of(graph, index, instance)
            )
            if instance.definition.is_cached and index in upstream:
                node.config = {**node.config, "isCached": True}

    def _named_by(self, node: Node, instance: BlockInstance) -> Iterator[Ref]:
        values = [each.value for each in instance.inputs.values() if isinstance(each, Constant)]
        values.append(instance.config.get("value"))
        if "variable" in node.config:
            values.append(self._graph.variables[node.config["variable"]].initial)
        for value in values:
            yield from (
                x for x in (value if isinstance(value, Items) else [value]) if type(x) is Ref
            )
