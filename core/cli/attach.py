"""The `attach` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..attach import attach
from .output import show

MOST_NAMED = 5


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="the .glb or .gltf that has the graphs")
    parser.add_argument("target", metavar="TARGET", help="the .glb or .gltf that has the scene")
    about = "the file to write, which may be TARGET"
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help=about)


def execute(options: Namespace) -> int:
    source, output = Path(options.source), Path(options.output)
    if source.exists() and output.exists() and source.samefile(output):
        options.parser.error("OUT is SOURCE, which would be lost")
    restored, flags, dropped = attach(source, Path(options.target), output)
    if restored:
        show(f"Put back: {_first_of(restored)}.")
    if flags:
        show(f"Flags reset to SOURCE's: {_first_of(flags)}.")
    if dropped:
        show(f"Not put back, since no graph uses it: {', '.join(dropped)}.")
    show(f"Wrote {output}.")
    return 0


def _first_of(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if names[MOST_NAMED:] else ""
    return ", ".join(names[:MOST_NAMED]) + more
