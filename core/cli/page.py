"""The `page` command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..check.files import is_asset
from ..page import NO_PHYSICS, write_page
from .output import report, show


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a .glb or .gltf")
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="the file to write")
    parser.add_argument("--title", metavar="TEXT", help="the page's title; default: FILE's name")
    about = "the camera node that gives the first view; default: the first one"
    parser.add_argument("--camera", metavar="NAME", help=about)


def execute(options: Namespace) -> int:
    source, target = Path(options.file), Path(options.output)
    if source.exists() and target.exists() and source.samefile(target):
        options.parser.error("OUT is the input; name an .html file")
    if is_asset(target):
        options.parser.error("OUT would be an asset; name an .html file")
    remarks = write_page(source, target, options.title, options.camera)
    if NO_PHYSICS in remarks:
        report([NO_PHYSICS])
    if any(each != NO_PHYSICS for each in remarks):
        show("The page holds an upgraded copy of the asset.")
    show(f"Wrote {target}.")
    return 0
