"""The `diff` command."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..diagnostics import FlowgraphError
from ..diff import Comparison, GraphVersion, Verdict, compare, open_version
from ..diff.counterexample import Counterexample
from ..pseudocode import SceneLabels
from ..pseudocode.labels import quoted
from ..runtime.inputs import CheckedInput
from ..scene.model import NODES
from .options import add_companion_options, effort, graph_choice
from .output import output_to, section, show

MOST_LISTED = 8
VERBS = {"select": "click", "hover": "hover over", "move": "move the mouse over"}


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="A", help="the old version: a .glb or .gltf, or a graph as JSON")
    add("new", metavar="B", help="the new version")
    add_companion_options(parser)
    add("-o", "--output", metavar="F", help="save the scenario here, if one is found")
    add("--seed", type=int, default=0, metavar="N", help="for the search; default: 0")
    add("--effort", type=effort, default=1.0, metavar="X", help="search X times as long")
    about = "compare this graph, not each file's default; with all, as they run together"
    add("--graph", type=graph_choice, metavar="N", help=about)


def execute(options: Namespace) -> int:
    given = options.old, options.new, options.scene, options.choices
    sources = [Path(each).resolve() for each in given if each]
    if options.output and Path(options.output).resolve() in sources:
        options.parser.error("the scenario would overwrite an input file")
    versions = _open(options.old, options), _open(options.new, options)
    comparison = compare(*versions, options.seed, options.effort)
    if comparison.logic:
        for line in (f"--- {options.old}", f"+++ {options.new}", *comparison.logic, ""):
            show(line)
    if comparison.scene:
        section("In the scene:", _some(comparison.scene))
        show("")
    show(_verdict(comparison))
    if found := comparison.counterexample:
        for line in _story(found, versions, comparison.labels):
            show(line)
        if options.output:
            with output_to(options.output) as file:
                file.write(found.scenario)
            show(f"Wrote {options.output}.")
    if options.graph is None and any(len(each.asset.graphs) > 1 for each in versions):
        show("Only the default graphs were compared. --graph chooses another, or all.")
    return int(comparison.verdict is Verdict.DIFFERENT)


def _open(path: str, options: Namespace) -> GraphVersion:
    """Open a version. Its errors say which of the two files they are in."""
    try:
        return open_version(path, options.scene, options.graph, options.choices)
    except FlowgraphError as fault:
        located = (
            each if path in each.message else replace(each, message=f"In {path}: {each.message}")
            for each in fault.diagnostics
        )
        raise FlowgraphError(*located) from None


def _verdict(comparison: Comparison) -> str:
    if comparison.verdict is Verdict.PROVED_SAME:
        return "They behave the same. That is proved: the logic and all that it uses are equal."
    if comparison.verdict is Verdict.DIFFERENT:
        return "They behave differently:"
    what = "logic differs" if comparison.logic else "files differ"
    return f"The {what}, but no scenario was found that shows it. --effort searches longer."


def _story(
    found: Counterexample,
    versions: tuple[GraphVersion, GraphVersion],
    labels: tuple[SceneLabels, SceneLabels],
) -> Iterator[str]:
    for time, side, given in found.inputs:
        yield f"{time:8.3f} s  {_action(given, versions[side], labels[side])}"
    for subject, old, new in found.discrepancies[:MOST_LISTED]:
        yield from (f"{found.seconds:8.3f} s  {subject}", f"{'A:':>16} {old}", f"{'B:':>16} {new}")
    if len(found.discrepancies) > MOST_LISTED:
        yield f"{'':12}and {len(found.discrepancies) - MOST_LISTED:,} more"
    if not found.is_repeatable:
        yield "This depends on random numbers, and `run` draws other ones."


def _action(given: CheckedInput, version: GraphVersion, labels: SceneLabels) -> str:
    if given.kind == "send":
        event = version.graph.events[given.target]
        values = zip(event.values, map(labels.value, given.value), strict=True)
        listed = ", ".join(f"{name}: {text}" for name, text in values)
        return f"the host sends {quoted(event.id or '')}({listed})"
    if given.kind == "key":
        return f"{'press' if given.value.is_down else 'release'} {given.target}"
    if given.kind in ("wheel", "motion"):
        verb = "turn the wheel" if given.kind == "wheel" else "move the mouse"
        return f"{verb} by {labels.value(given.value)}"
    if given.kind == "camera":
        return f"move the camera to {labels.value(given.value.position)}"
    target = "nothing" if given.target is None else labels.member(f"{NODES}/{given.target}")
    return f"{VERBS.get(given.kind, f'{given.kind} the mouse button over')} {target}"


def _some(lines: list[str]) -> list[str]:
    rest = len(lines) - MOST_LISTED
    return [*lines[:MOST_LISTED], f"and {rest:,} more"] if rest > 1 else lines
