"""The `flowgraph` command. Exit status: 0 fine, 1 the asset has errors, 2 wrong usage."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from ..diagnostics import FlowgraphError, error
from ..version import VERSION
from .output import report

if TYPE_CHECKING:
    from .check import Host

ABOUT = """Play, check and upgrade interactive glTF (KHR_interactivity).
Graphs that are saved as JSON play and check too."""
COMMANDS = {
    "run": "Play a file without a window, then print its log and final state.",
    "check": "Validate, lint and play files and folders. Report what is broken, where and why.",
    "upgrade": "Write files that meet the current specification and behave the same.",
    "attach": "Give an optimised file the graphs of its original, bound by name.",
    "page": "Write one HTML file that holds an asset and plays it in a browser.",
    "inspect": "List a file's graphs, variables, events, clickable nodes and what it writes.",
    "show": "Print a file's graphs as indented pseudo-code with names.",
    "diff": "Say what changed in the logic, and find a scenario on which two files differ.",
}
"""Each command's summary. The module of its name has its `add_options` and `execute`."""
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


def main(arguments: Sequence[str] | None = None, host: "Host | None" = None) -> int:
    """Run the command with some arguments, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="flowgraph",
        description=ABOUT,
        epilog=_examples(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"flowgraph {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    arguments = sys.argv[1:] if arguments is None else arguments
    chosen = next((each for each in arguments if each in COMMANDS), None)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=_examples(name),
            formatter_class=parser.formatter_class,
        )
        if name == chosen:  # Importing the others would take longer than many a command does.
            module = import_module(f".{name}", __name__)
            command.set_defaults(execute=module.execute, parser=command, host=host)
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
    except OSError as why:  # Such as a full disk, or a name that is too long to look up.
        if why.filename:
            failure = error("unreadable", f"{why.filename} cannot be used: {why.strerror}.")
        else:
            failure = error("unwritable", f"The output cannot be written: {why.strerror}.")
        report(failure.diagnostics)
        return 1
    return status
