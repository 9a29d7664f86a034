"""Give an optimised file the graphs of its original, bound by name."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from .output import show

MOST_NAMED = 5


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="the .glb or .gltf that has the graphs")
    parser.add_argument("target", metavar="TARGET", help="the .glb or .gltf that has the scene")
    about = "the file to write, which may be TARGET"
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help=about)


def execute(options: Namespace) -> int:
    from ..attach import attach  # It needs numpy, which is slow to import.

    source, output = Path(options.source), Path(options.output)
    if source.exists() and output.exists() and source.samefile(output):
        options.parser.error("OUT is SOURCE, which would be lost")
    restored, dropped = attach(source, Path(options.target), output)
    if restored:
        more = f" and {len(restored) - MOST_NAMED:,} more" if restored[MOST_NAMED:] else ""
        show(f"Put back: {', '.join(restored[:MOST_NAMED])}{more}.")
    if dropped:
        show(f"Not put back, since no graph uses it: {', '.join(dropped)}.")
    show(f"Wrote {output}.")
    return 0
