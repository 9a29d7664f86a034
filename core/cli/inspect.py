"""List a file's graphs, variables, events, clickable nodes and the pointers it writes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from ..formats import load
from ..graph import Event, Graph
from ..scene.model import SceneModel
from ..scene_usage import handled_nodes, used, written_pointers
from ..values import to_text
from .options import add_asset_options
from .output import labelled, report, section, show


def add_options(parser: ArgumentParser) -> None:
    add_asset_options(parser)


def execute(options: Namespace) -> int:
    asset = load(options.file, options.strict, options.scene)
    if not asset.graphs:
        show("No behaviour graph.")
    for index, graph in enumerate(asset.graphs):
        title = f"Graph {labelled(index, graph.name if graph else None)}"
        if index == asset.default_graph:
            title += " (default)"
        if graph is None:
            show(f"{title}: rejected")
            continue
        show(f"{title}: {sum(node.origin == i for i, node in enumerate(graph.nodes))} nodes")
        _describe(graph, asset.scene_of(index))
    report(asset.diagnostics)
    return int(bool(asset.errors))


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
    section("Keys", used(graph, "keys"), "  ")
    section("Pointers written", written_pointers(graph), "  ")


def _event(index: int, event: Event) -> str:
    values = ", ".join(f"{name}: {value.type}" for name, value in event.values.items())
    text = f"{labelled(index, event.id or event.name)}({values})"
    return f"{text} internal" if event.id is None else text
