"""Options that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError

from ..asset import ALL, ALL_GRAPHS


def add_asset_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .glb or .gltf, or a graph as JSON")
    add_companion_options(parser)
    parser.add_argument("--strict", action="store_true", help="reject instead of repairing")


def add_companion_options(parser: ArgumentParser) -> None:
    about = "the .glb or .gltf that a JSON graph acts on; default: stand-ins"
    parser.add_argument("--scene", metavar="F", help=about)
    about = "a file that says which behaviours a graph's unrecognised nodes are"
    parser.add_argument("--choices", metavar="F", help=about)


def add_format_option(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def graph_choice(text: str) -> int:
    """Parse an option that is a graph's index, or `all`."""
    if text != ALL and not (text.isascii() and text.isdecimal()):
        raise ArgumentTypeError(f"a graph is a number from 0, or {ALL}")
    return ALL_GRAPHS if text == ALL else int(text)


def seconds(text: str) -> float:
    """Parse an option that is a number of seconds."""
    if not 0 <= float(text) < 1e9:
        raise ArgumentTypeError("a number of seconds from 0 is needed")
    return float(text)
