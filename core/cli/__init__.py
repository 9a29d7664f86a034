"""The `flowgraph` command. Exit status: 0 fine, 1 the asset has errors, 2 wrong usage."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from ..diagnostics import FlowgraphError
from . import inspect, run
from .output import report

EXAMPLES = """examples:
  flowgraph inspect model.glb
  flowgraph run model.glb --seconds 10
  flowgraph run model.glb --scenario clicks.json --trace trace.jsonl
"""


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="flowgraph",
        description="Play and examine interactive glTF (KHR_interactivity).",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in (("run", run), ("inspect", inspect)):
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.add_argument("file", metavar="FILE", help="a .glb or .gltf file")
        command.add_argument("--strict", action="store_true", help="reject instead of repairing")
        command.set_defaults(execute=module.execute, parser=command)
        if module is run:
            run.add_options(command)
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
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
