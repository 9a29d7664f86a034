"""Write a file that meets the current specification and behaves the same."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..formats.gltf.upgrade import upgrade
from .options import add_scene_option
from .output import show


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .glb or .gltf, or its graph as JSON")
    add_scene_option(parser)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("-o", "--output", metavar="OUT", help="the file to write")
    where.add_argument("--in-place", action="store_true", help="replace FILE itself")


def execute(options: Namespace) -> int:
    source, target = Path(options.file), Path(options.output or options.file)
    if not options.in_place and source.exists() and target.exists() and source.samefile(target):
        options.parser.error("OUT is the input; to replace that, use --in-place")
    changes = upgrade(source, target, Path(options.scene) if options.scene else None)
    for change in changes:
        show(change.message)
    show(f"Wrote {target}." if changes else f"Nothing needed changing. {target} is the same file.")
    return 0
