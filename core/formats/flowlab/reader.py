"""Reads a level into one Graph, and reports what will not work in it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...diagnostics import Diagnostic, FlowgraphError, quote
from ...graph import Event, Graph, Node, NodeSource, Sockets
from ...runtime.node_context import NodeContext
from ...runtime.operation import ADAPTERS, Operation, register, title_of
from ...scene.model import SceneModel
from ..gltf.document import Document
from ..gltf.faults import abridged
from .behaviour_definition import definition_of
from .behaviours import INFERRED
from .behaviours.data import VARIABLE, global_variable
from .behaviours.detectors import READS_POSES
from .behaviours.offline import ONLINE
from .choices import apply_choices, choices_in
from .game import EVENTS, SCHEDULE, Game
from .identity import CLOSE_ALERT, TRAITS
from .level import LOCATION, Level
from .node_reader import NodeReader
from .payload import CUSTOM, Payload
from .saved_layouts import read_layouts
from .settings import unknown_keys


def _link_level(n: NodeContext) -> None:
    n.singleton(Game, n.config["level"])


LEVEL_SOCKETS = Sockets({}, {}, (), ("out",))
LEVEL_NODE = Operation(
    "flowlab/Level",
    "Moves the bodies of a level that has no behaviours.",
    LEVEL_SOCKETS,
    link_flows=_link_level,
    extension=ADAPTERS,
)
register(LEVEL_NODE)


def read_graph(document: Document, scene: SceneModel) -> tuple[Graph | None, list[Diagnostic]]:
    """Return a document's Flowlab graph, or None if it is rejected, and the diagnostics.

    A fault in the level, or in the structure of any payload, rejects the graph.
    """
    try:
        level, payloads = read_level(document, scene)
    except FlowgraphError as fault:
        return None, fault.diagnostics
    graph, readers = Graph(TRAITS, SCHEDULE, LOCATION, TRAITS.name, events=[*EVENTS]), []
    for index, payload in payloads.items():
        name = level.types[index].name
        readers.append(reader := NodeReader(graph, level, index, payload))
        reader.add_nodes(name if len(payloads) > 1 else "")
        graph.saved_layouts += read_layouts(payload, reader.first, name)
    found = []
    for reader in readers:
        reader.add_flows()
        found += [*reader.payload.warnings, *_behaviour_diagnostics(reader)]
    _add_globals(graph)
    _fit_to_screen(graph)
    has_work = level.levels.listed or any(each.movable for each in level.bodies)
    if has_work and not any(n.supported for n in graph.nodes):
        _add_level_node(graph, level)
    return graph, abridged([*found, *_object_diagnostics(graph, level)])


def read_level(document: Document, scene: SceneModel) -> tuple[Level, dict[int, Payload]]:
    """Return a level, with the bodies that its behaviours need, and its payloads by type.

    Raises FlowgraphError.
    """
    level = Level(document, scene)
    payloads = {
        index: Payload(each.payload, each.prefix)
        for index, each in enumerate(level.types)
        if each.payload is not None
    }
    own: dict[int, set[str]] = defaultdict(set)
    choices = choices_in(document.json)
    for index, payload in payloads.items():
        apply_choices(payload, choices)
        for saved in payload.saved_nodes:
            definition = definition_of(saved)
            if definition and not unknown_keys(saved, definition):
                own[index].update(definition.own_body)
                if definition.made_body:
                    level.need(saved.text("objectType"), definition.made_body)
    for each in level.types:
        level.need(each.name, (field for index in each.lineage for field in own[index]))
    return level, payloads


def _add_level_node(graph: Graph, level: Level) -> None:
    """Add a node that does nothing, since a level runs only once a node has been linked."""
    index = len(graph.nodes)
    node = Node(LEVEL_NODE.name, LEVEL_SOCKETS, {"level": level}, {}, {}, index, True)
    node.source = NodeSource(LOCATION, index, "", "")
    graph.order.append(index)
    graph.nodes.append(node)


def _fit_to_screen(graph: Graph) -> None:
    """Give an Alert its event, and have In View ask a game's own camera in place of the host's."""
    if any(each.supported for each in graph.using("flowlab/Alert")):
        graph.events.append(Event(CLOSE_ALERT, None, {}))
    if any(each.supported for each in graph.using("flowlab/Camera")):
        for node in graph.using("flowlab/InView"):
            node.usage = READS_POSES


def _add_globals(graph: Graph) -> None:
    """Add the graph's variables. Global nodes share one if they agree in name and type."""
    indices: dict[tuple[str | None, str], int] = {}
    for node in graph.using("flowlab/GlobalVariable"):
        variable = global_variable(node.config)
        index = indices.setdefault((variable.name, node.config["dataType"]), len(indices))
        if index == len(graph.variables):
            graph.variables.append(variable)
        elif not graph.variables[index].initial:
            graph.variables[index] = variable
        node.config = {**node.config, VARIABLE: index}
    usage = Counter(name for name, _ in indices)
    for (name, type_), index in indices.items():
        if usage[name] > 1:
            graph.variables[index] = graph.variables[index]._replace(name=f"{name}:{type_}")


def _behaviour_diagnostics(reader: NodeReader) -> Iterator[Diagnostic]:
    running = (
        definition
        for index, definition in enumerate(reader.definitions)
        if index not in reader.disabled and not reader.saved_nodes[index].chosen
    )
    counts, told = Counter(definition.name for definition in running if definition), set()
    for index, (saved, definition) in enumerate(
        zip(reader.saved_nodes, reader.definitions, strict=True)
    ):
        at = saved.location
        if definition and definition.name in ONLINE:
            message = f"Node {index} ({ONLINE[definition.name]}) never reaches the network."
            yield Diagnostic("no-network", "info", f"{message} It acts as if offline.", at)
        if saved.type == CUSTOM:
            message = f"Node {index} is a Custom Behavior, whose script is not in a copy."
            yield Diagnostic("opaque-behaviour", "warning", f"{message} It sends nothing.", at)
        elif saved.chosen is not None:
            continue
        elif definition is None:
            message = f"Node {index} is a {quote(saved.type)}, which is unsupported."
            message += " It keeps its links, and sends nothing."
            yield Diagnostic("unsupported-behaviour", "warning", message, at)
        elif not definition.type and definition.name not in told and index not in reader.disabled:
            told.add(definition.name)
            others = counts[definition.name] - 1
            more = f", as are {others} more" if others > 0 else ""
            message = (
                f"Node {index} ({quote(saved.type)}) is taken for {title_of(definition.op)}{more}."
            )
            message += " The match, by name and port counts, and its setting names are inferred"
            message += f": {', '.join(definition.settings)}." if definition.settings else "."
            yield Diagnostic("inferred-behaviour", "info", message, at)


def _object_diagnostics(graph: Graph, level: Level) -> Iterator[Diagnostic]:
    makers = {each.op for each in INFERRED.values() if each.made_body is not None}
    for index, node in enumerate(graph.nodes):
        name, is_spawn = node.config.get("objectType"), node.op in makers and node.supported
        if (name or is_spawn) and name not in level.named:
            what = f"names the type {quote(name)}, which the level does not have"
        elif is_spawn and level.types[level.named[str(name)]].template is None:
            what = f"spawns the type {quote(name)}, which has no object to copy"
        else:
            continue
        message = f"N{graph.describe(index)[1:]} {what}."
        yield Diagnostic("unknown-type-name", "warning", message, graph.locate(index))
