"""From a level to one graph, and what there is to say about it."""

from collections import Counter
from collections.abc import Iterator

from ...diagnostics import Diagnostic, FlowgraphError, quote
from ...graph import Graph
from ...runtime.operation import title_of
from ...scene.model import SceneModel
from ..gltf.document import Document
from ..gltf.faults import abridged
from .behaviours.data import VARIABLE, global_variable
from .boards import boards_of
from .game import EVENTS, SCHEDULE
from .identity import TRAITS
from .level import LOCATION, Level
from .nodes import NodeReader
from .payload import CUSTOM, Payload

PUSHES = ("flowlab/Velocity", "flowlab/Impulse", "flowlab/PushMotor")


def read_graph(document: Document, scene: SceneModel) -> tuple[Graph | None, list[Diagnostic]]:
    """A fault in the level, or in the structure of any payload, rejects the graph."""
    try:
        level = Level(document.json, scene)
        payloads = {
            index: Payload(each.payload, each.prefix)
            for index, each in enumerate(level.types)
            if each.payload is not None
        }
    except FlowgraphError as fault:
        return None, fault.diagnostics
    graph, readers = Graph(TRAITS, SCHEDULE, LOCATION, TRAITS.name, events=[*EVENTS]), []
    for index, payload in payloads.items():
        name = level.types[index].name
        readers.append(reader := NodeReader(graph, level, index, payload))
        reader.add_nodes(name if len(payloads) > 1 else "")
        graph.saved_layouts += boards_of(payload, reader.first, name)
    found = []
    for reader in readers:
        reader.add_flows()
        found += [*reader.payload.warnings, *_about_kinds(reader)]
    _add_globals(graph)
    return graph, abridged([*found, *_about_objects(graph, level)])


def _add_globals(graph: Graph) -> None:
    """Nodes share a variable if they agree in name and type."""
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


def _about_kinds(reader: NodeReader) -> Iterator[Diagnostic]:
    running = (kind for index, kind in enumerate(reader.kinds) if index not in reader.disabled)
    counts, told = Counter(kind.name for kind in running if kind), set()
    for index, (entry, kind) in enumerate(zip(reader.entries, reader.kinds, strict=True)):
        at = entry.location
        if entry.type == CUSTOM:
            message = f"Node {index} is a Custom Behavior, whose script is not in a copy."
            yield Diagnostic("opaque-behaviour", "warning", f"{message} It sends nothing.", at)
        elif kind is None:
            message = f"Node {index} is a {quote(entry.type)}, which is unsupported."
            message += " It keeps its links, and sends nothing."
            yield Diagnostic("unsupported-behaviour", "warning", message, at)
        elif kind.name == "FetchUrl":
            message = f"Node {index} (Fetch URL) never reaches the network: it always takes fail."
            yield Diagnostic("no-network", "info", message, at)
        elif not kind.type and kind.name not in told and index not in reader.disabled:
            told.add(kind.name)
            more = f", as are {counts[kind.name] - 1} more" * (counts[kind.name] > 1)
            message = f"Node {index} ({quote(entry.type)}) is taken for {title_of(kind.op)}{more}."
            message += " The match, by name and port counts, and its setting names are inferred"
            message += f": {', '.join(kind.settings)}." if kind.settings else "."
            yield Diagnostic("inferred-behaviour", "info", message, at)


def _about_objects(graph: Graph, level: Level) -> Iterator[Diagnostic]:
    spawns, pusher = False, None
    for index, node in enumerate(graph.nodes):
        name, is_spawn = (
            node.config.get("objectType"),
            node.op == "flowlab/Spawn" and node.supported,
        )
        spawns |= is_spawn
        if pusher is None and node.op in PUSHES and node.supported:
            pusher = index
        if (name or is_spawn) and name not in level.named:
            what = f"names the type {quote(name)}, which the level does not have"
        elif is_spawn and level.types[level.named[str(name)]].template is None:
            what = f"spawns the type {quote(name)}, which has no object to copy"
        else:
            continue
        message = f"N{graph.describe(index)[1:]} {what}."
        yield Diagnostic("unknown-type-name", "warning", message, graph.locate(index))
    if pusher is not None and (spawns or len(level.placed) > 1):
        message = "Bodies do not yet block each other, and there is no gravity or friction."
        message += " What is pushed passes through other objects, though detectors notice it."
        yield Diagnostic("no-contact-response", "info", message, graph.locate(pusher))
