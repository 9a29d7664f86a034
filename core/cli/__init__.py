"""The `flowgraph` command. Exit status: 0 fine, 1 the asset has errors, 2 wrong usage."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from ..diagnostics import FlowgraphError
from ..formats import FORMATS
from ..version import VERSION
from . import attach, check, diff, inspect, page, run, show, upgrade
from .output import report

ABOUT = f"""Play, check and upgrade interactive glTF (KHR_interactivity).
Graphs that are saved as JSON play and check too: {", ".join(f.traits.name for f in FORMATS)}."""
EXAMPLES = (
    "run model.glb --seconds 10",
    "run model.glb --scenario clicks.json --trace trace.jsonl",
    "run graph.json --scene room.glb",
    "check assets/",
    "check assets/ --format html -o report.html",
    "check assets/ --no-exercise --shard 1/4",
    "upgrade old.glb -o new.glb",
    "upgrade assets/ -o upgraded/",
    "attach model.glb packed.glb -o final.glb",
    "page model.glb -o model.html",
    "inspect model.glb",
    "show model.glb",
    "diff old.glb new.glb -o scenario.json",
)


def _examples(command: str = "") -> str:
    return "examples:" + "".join(f"\n  flowgraph {e}" for e in EXAMPLES if e.startswith(command))


def main(arguments: Sequence[str] | None = None, host: check.Host | None = None) -> int:
    """Run the command with some arguments, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="flowgraph",
        description=ABOUT,
        epilog=_examples(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"flowgraph {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (run, check, upgrade, attach, page, inspect, show, diff):
        name, summary = module.__name__.rpartition(".")[2], module.__doc__
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=_examples(name),
            formatter_class=parser.formatter_class,
        )
        command.set_defaults(execute=module.execute, parser=command, host=host or check.Host())
        module.add_options(command)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parser.parse_args(arguments)
        status: int = options.execute(options)
        sys.stdout.flush()
    except SystemExit as usage:
        return int(usage.code or 0)
    except FlowgraphError as fault:
        report(fault.diagnostics)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
