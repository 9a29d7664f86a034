"""The `show` command."""

from argparse import ArgumentParser, Namespace

from .. import gc_pause
from ..asset import NO_GRAPH
from ..formats.upgraded import read_upgraded
from ..pseudocode import Listing, SceneLabels, Statements
from .options import add_companion_options
from .output import report, show


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .glb or .gltf, or a graph as JSON")
    add_companion_options(parser)


@gc_pause.paused()
def execute(options: Namespace) -> int:
    _, asset = read_upgraded(options.file, options.scene, options.choices)
    if not asset.graphs and not asset.errors:
        show(f"# {NO_GRAPH}")
    for index, graph in enumerate(asset.graphs):
        if len(asset.graphs) > 1:
            if index:
                show("")
            show(f"# Graph {index}{', the default' if index == asset.default_graph else ''}")
        if graph:
            lines = Listing(Statements(graph, SceneLabels(asset.scene_of(index)))).lines
            for line in lines or ["# The graph does nothing."]:
                show(line)
    report(asset.errors)
    return int(bool(asset.errors))
