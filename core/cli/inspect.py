"""The `inspect` command."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from .. import gc_pause
from ..asset import Asset
from ..diagnostics import FlowgraphError
from ..formats import load
from ..graph import Event, Graph, Variable
from ..scenario.writing import plain
from ..scene.model import SceneModel
from ..scene_usage import bodies_of, handled_nodes, used, written_pointers
from ..values import to_text
from .options import add_asset_options, add_format_option
from .output import labelled, report, section, show, show_json


def add_options(parser: ArgumentParser) -> None:
    add_asset_options(parser)
    add_format_option(parser)


@gc_pause.paused()
def execute(options: Namespace) -> int:
    if options.format == "json":
        return _inspect_as_json(options)
    asset = load(options.file, options.strict, options.scene, options.choices)
    if not asset.graphs:
        show("No behaviour graph.")
    for index, graph in enumerate(asset.graphs):
        title = f"Graph {labelled(index, graph.name if graph else None)}"
        if index == asset.default_graph:
            title += " (default)"
        if graph is None:
            show(f"{title}: rejected")
            continue
        show(f"{title}: {_node_count(graph)} nodes")
        _describe(graph, asset.scene_of(index))
    report(asset.diagnostics)
    return int(bool(asset.errors))


def _node_count(graph: Graph) -> int:
    """Return how many nodes a graph has in its file."""
    return sum(node.origin == index for index, node in enumerate(graph.nodes))


def _inspect_as_json(options: Namespace) -> int:
    try:
        asset = load(options.file, options.strict, options.scene, options.choices)
    except FlowgraphError as fault:
        show_json({"path": options.file, "graphs": []}, fault.diagnostics)
        return 1
    graphs = [_graph_json(asset, index) for index in range(len(asset.graphs))]
    show_json({"path": options.file, "graphs": graphs}, asset.diagnostics)
    return int(bool(asset.errors))


def _graph_json(asset: Asset, index: int) -> dict[str, object]:
    graph, scene = asset.graphs[index], asset.scene_of(index)
    head: dict[str, object] = {"default": index == asset.default_graph, "rejected": graph is None}
    if graph is None:
        return head

    def nodes(field: str) -> list[dict[str, object]]:
        handled = handled_nodes(graph, scene, field)
        return [{"index": each, "name": scene.nodes[each].name} for each in handled]

    def declared(name: str | None, each: Variable) -> dict[str, object]:
        return {"name": name, "type": each.type, "value": plain(each.initial)}

    return head | {
        "name": graph.name,
        "format": graph.format.name,
        "nodes": _node_count(graph),
        "variables": [declared(each.name, each) for each in graph.variables],
        "events": [
            {"id": id_, "name": name, "values": [declared(*each) for each in values.items()]}
            for id_, name, values in graph.events
        ],
        "clickable": nodes("clicks"),
        "hoverable": nodes("hovers"),
        "bodies": [
            {"index": node, "name": scene.nodes[node].name, "type": type_}
            for node, type_ in _bodies(graph, scene)
        ],
        "keys": used(graph, "keys"),
        "writes": list(written_pointers(graph)),
    }


def _describe(graph: Graph, scene: SceneModel) -> None:
    def nodes(field: str) -> Iterator[str]:
        return (labelled(i, scene.nodes[i].name) for i in handled_nodes(graph, scene, field))

    variables = (
        f"{labelled(index, name)}: {type_} = {to_text(initial)}"
        for index, (name, type_, initial) in enumerate(graph.variables)
    )
    section("Variables", variables, "  ")
    section("Events", map(_event, range(len(graph.events)), graph.events), "  ")
    section("Clickable nodes", nodes("clicks"), "  ")
    section("Hoverable nodes", nodes("hovers"), "  ")
    bodies = (f"{labelled(i, scene.nodes[i].name)}: {type_}" for i, type_ in _bodies(graph, scene))
    if bodies_of(graph, scene):
        section("Rigid bodies", bodies, "  ")
    section("Keys", used(graph, "keys"), "  ")
    section("Pointers written", written_pointers(graph), "  ")


def _bodies(graph: Graph, scene: SceneModel) -> Iterator[tuple[int, str]]:
    layout = bodies_of(graph, scene)
    for node, body in layout.bodies.items() if layout else ():
        if body.motion is not None:
            yield node, "kinematic" if scene.initial[body.motion] else "dynamic"
        else:
            yield node, "trigger" if all(each.is_trigger for each in body.colliders) else "static"


def _event(index: int, event: Event) -> str:
    values = ", ".join(f"{name}: {value.type}" for name, value in event.values.items())
    text = f"{labelled(index, event.id or event.name)}({values})"
    return f"{text} internal" if event.id is None else text
