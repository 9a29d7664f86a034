"""Options that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from ..asset import ALL, ALL_GRAPHS
from ..limits import MOST_EFFORT


def add_asset_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .glb or .gltf, or a graph as JSON")
    add_companion_options(parser)
    parser.add_argument("--strict", action="store_true", help="reject instead of repairing")


def add_scene_option(parser: ArgumentParser) -> None:
    about = "the .glb or .gltf that a JSON graph acts on; default: stand-ins"
    parser.add_argument("--scene", metavar="F", help=about)


def add_companion_options(parser: ArgumentParser) -> None:
    """Add the options that name the files which a graph without a scene is read with."""
    add_scene_option(parser)
    about = "a file that says which behaviours a graph's unrecognised nodes are"
    parser.add_argument("--choices", metavar="F", help=about)


def add_format_option(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def graph_choice(text: str) -> int:
    """Parse an option that is a graph's index, or `all`."""
    if text != ALL and not (text.isascii() and text.isdecimal()):
        raise ArgumentTypeError(f"a graph is a number from 0, or {ALL}")
    return ALL_GRAPHS if text == ALL else int(text)


def number(text: str, expected: str, fits: Callable[[float], bool]) -> float:
    """Parse an option that is a number. `expected` says in words which ones fit."""
    try:
        if fits(float(text)):
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not {expected}")


def effort(text: str) -> float:
    """Parse an option that multiplies the budget of a search."""
    return number(text, f"a number above 0, up to {MOST_EFFORT:,}", lambda n: 0 < n <= MOST_EFFORT)


def seconds(text: str) -> float:
    """Parse an option that is a number of seconds."""
    return number(text, "a number of seconds from 0", lambda n: 0 <= n < 1e9)
