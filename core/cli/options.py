"""Options that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError


def add_asset_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .glb or .gltf file")
    parser.add_argument("--strict", action="store_true", help="reject instead of repairing")


def seconds(text: str) -> float:
    if not 0 <= float(text) < 1e9:
        raise ArgumentTypeError("a number of seconds from 0 is needed")
    return float(text)
