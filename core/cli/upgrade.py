"""The `upgrade` command."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from ..diagnostics import FlowgraphError, plural
from ..formats.gltf.upgrade import upgrade
from ..formats.gltf.upgrade.folders import copy_folder, upgradable_files
from .options import add_scene_option
from .output import report, show


def add_options(parser: ArgumentParser) -> None:
    about = "a .glb or .gltf, its graph as JSON, or a folder of them"
    parser.add_argument("file", metavar="FILE", help=about)
    add_scene_option(parser)
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("-o", "--output", metavar="OUT", help="the file or folder to write")
    where.add_argument("--in-place", action="store_true", help="replace FILE itself")


def execute(options: Namespace) -> int:
    source, target = Path(options.file), Path(options.output or options.file)
    scene = Path(options.scene) if options.scene else None
    if not options.in_place and source.exists() and target.exists() and source.samefile(target):
        options.parser.error("OUT is the input; to replace that, use --in-place")
    if source.is_dir():
        inner, outer = sorted((source.resolve(), target.resolve()), reverse=True)
        if not options.in_place and inner.is_relative_to(outer):
            options.parser.error("one of the two folders is inside the other")
        if target.exists() and not target.is_dir():
            options.parser.error("FILE is a folder, so OUT has to be one")
        return _upgrade_folder(source, target, scene)
    changes = upgrade(source, target, scene)
    for change in changes:
        show(change.message)
    show(f"Wrote {target}." if changes else f"Nothing needed changing. {target} is the same file.")
    return 0


def _upgrade_folder(source: Path, target: Path, scene: Path | None) -> int:
    """Copy a whole folder unless it is the target, and then upgrade each asset where it lies."""
    faults = [] if source == target else copy_folder(source, target)
    report(faults)
    counts = Counter[str]()
    for path in upgradable_files(source):
        copy = target / path.relative_to(source)
        try:
            changes = upgrade(copy, copy, scene)
        except FlowgraphError as fault:
            counts["failed"] += 1
            show(f"{copy}: left as it was")
            report(each.within(str(path)) for each in fault.diagnostics)
            continue
        counts["upgraded" if changes else "current"] += 1
        if changes:
            show(f"{copy}: upgraded")
        for change in changes:
            show(f"  {change.message}")
    show(
        f"{plural(counts.total(), 'asset')}: {counts['upgraded']:,} upgraded, "
        f"{counts['current']:,} up to date, {counts['failed']:,} failed."
    )
    return int(bool(faults or counts["failed"]))
