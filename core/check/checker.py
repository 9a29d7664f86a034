"""Checks one asset."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ..asset import NO_GRAPH
from ..diagnostics import Diagnostic, FlowgraphError
from ..formats import gltf, open_asset, read
from ..formats.gltf.usage import subjects, unlisted_extensions
from .assertions import companions, run_scenario, run_self_checks
from .exercise import exercise
from .lint import lint
from .results import Result, finding, result


class Options(NamedTuple):
    seed: int = 0
    plays: bool = True
    """Whether graphs are run at all."""
    scene: str | None = None
    """A glTF file, for the graphs that have no scene of their own."""


class Check:
    """Raises FlowgraphError if the document has no usable scene."""

    def __init__(self, path: str, document: gltf.Document) -> None:
        self._root, self.result = document.json, result(path)
        self.exercises: dict[int, str] = {}
        """By graph: the scenario that exercised it."""
        unlisted = unlisted_extensions(document.json)
        self.asset = asset = read(document)
        self.add(map(_by_the_letter, asset.diagnostics))
        if not (asset.graphs or asset.errors):
            self.add([Diagnostic("no-graph", "info", NO_GRAPH)])
        for name in unlisted:
            message = f"{name} is used, but not listed in extensionsUsed."
            self.add([Diagnostic("extensions-used", "warning", message, "/extensionsUsed")])
        for graph in filter(None, asset.graphs):
            self.add(lint(graph, asset.scene))

    def play(self, seed: int, scenarios: Mapping[str, bytes | str], oracle: Any = None) -> None:
        asset = self.asset
        for index in (index for index, graph in enumerate(asset.graphs) if graph):
            found, figures, self.exercises[index] = exercise(asset, index, seed)
            self.add(found)
            self.result["exercised"].append(figures)
        outcomes = [run_scenario(asset, name, text) for name, text in scenarios.items()]
        if asset.default_graph in self.exercises:
            outcomes.append(run_self_checks(asset, oracle, seed))
        for tests, found in outcomes:
            said = {(each["code"], each["location"]) for each in self.result["diagnostics"]}
            self.result["tests"] += tests
            self.add(
                e for e in found if e.code == "expectation" or (e.code, e.location) not in said
            )

    def add(self, diagnostics: Iterable[Diagnostic]) -> None:
        for each in diagnostics:
            # A repair stands for all the places of its kind, and so for no object in particular.
            about = [] if each.code.startswith("repair-") else subjects(self._root, each.location)
            self.result["diagnostics"].append(finding(each, [one._asdict() for one in about]))


def check_document(path: str, options: Options) -> Check:
    check = Check(path, open_asset(path, options.scene))
    if options.plays:
        scenarios, oracle = companions(Path(path))
        check.play(options.seed, scenarios, oracle)
        _name_files(check.result, [Path(path).with_name(name) for name in scenarios])
    return check


def _name_files(found: Result, others: Iterable[Path]) -> None:
    for other, each in product(others, found["diagnostics"]):
        if each["message"].startswith(f"{other.name}: "):
            each["file"] = str(other)


def check_file(path: str, options: Options) -> Result:
    """Without Blender."""
    if is_blend(path):
        return result(path, Diagnostic("needs-blender", "error", "A .blend file needs Blender."))
    try:
        found = check_document(path, options).result
    except FlowgraphError as fault:
        found = result(path, *fault.diagnostics)
    _name_files(found, [Path(options.scene)] if options.scene else [])
    return found


def is_blend(path: str) -> bool:
    return path.lower().endswith(".blend")


def _by_the_letter(diagnostic: Diagnostic) -> Diagnostic:
    """What playing repairs is still an error, because strict viewers refuse the file."""
    if not diagnostic.code.startswith("repair-"):
        return diagnostic
    message = f"An outdated form, which upgrade repairs. {diagnostic.message}"
    return replace(diagnostic, severity="error", message=message)
