"""Checks one asset."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..asset import ALL_GRAPHS, NO_GRAPH
from ..diagnostics import Diagnostic, FlowgraphError, Severity
from ..formats import formats_in, gltf, open_asset, read
from ..formats.gltf.bare_graph import BareGraph
from ..formats.gltf.bounds import BOUNDS
from ..formats.gltf.document import EXTENSION, Json, dig, objects
from ..formats.gltf.subjects import subjects, unlisted_extensions
from ..graph import Graph, NodeSource
from ..json_text import read_json
from .assertions import is_self_checking, run_scenario, run_self_checks
from .babylon_differences import babylon_differences
from .exercise import exercise
from .files import Companions, companions, is_named_as_scenario, is_scenario
from .lint import lint
from .logic import logic_mistakes
from .logic.rule_context import RuleContext
from .logic.states import stuck_states
from .places import Places, digest
from .results import Concerned, Finding, Result, finding, result
from .run_rules import RunRules

NODE = re.compile(r".*?/graphs/\d+/nodes/\d+")
OPTIMISER = "An optimiser, such as gltfpack or glTF-Transform, may have removed the graph."


class Options(NamedTuple):
    """The settings of a check that reach each file."""

    seed: int = 0
    plays: bool = True
    """Whether graphs are run at all."""
    scene: str | None = None
    """A glTF file, for the graphs that have no scene of their own."""
    effort: float = 1.0
    """The factor on the budgets of the search and of the proofs."""
    choices: str | None = None
    """A file that says which behaviours unrecognised nodes are."""
    all_graphs: bool = False
    """Whether a file's glTF graphs are checked as they run together."""


class Check:
    """The check of one document. Raises FlowgraphError if the document has no usable scene."""

    def __init__(
        self,
        path: str,
        document: gltf.Document,
        files: Sequence[Path] = (),
        effort: float = 1.0,
        sources: Mapping[int, Sequence[NodeSource]] | None = None,
        all_graphs: bool = False,
        drawn_by: Mapping[str, Sequence[int]] = {},
    ) -> None:
        """Read and lint a document. Findings may also lie in `files`: its scenarios and scene.

        `sources` is for graphs that were compiled from trees: by graph, each node's tree node.
        The scene then has only what the graphs need, and an export is still to rewrite them.
        So `drawn_by` says which nodes draw a node, material or light, by its pointer.
        """
        self._effort, self._is_final = effort, not sources
        self._tree_nodes: dict[str, str] = {}
        """By the location of a compiled node, that of its tree node."""
        self._contexts: dict[int, RuleContext] = {}
        """By graph, for those to which the logic rules apply."""
        self._document, self._files, self.result = document, files, result(path)
        self.exercises: dict[int, str] = {}
        """By graph: the scenario that exercised it."""
        unlisted = unlisted_extensions(document.json)
        self.asset = asset = read(document)
        self._places = Places(document.json)
        for index, origins in (sources or {}).items():
            if graph := asset.graphs[index]:
                self._name_after_trees(graph, origins)
        self.add(map(_repair_as_error, asset.diagnostics))
        for name in unlisted:
            message = f"{name} is used, but not listed in extensionsUsed."
            self.add([Diagnostic("extensions-used", "warning", message, "/extensionsUsed")])
        self._graphs = {index: graph for index, graph in enumerate(asset.graphs) if graph}
        if all_graphs and asset.merged:
            self._merge_graphs()
        for index, graph in self._graphs.items():
            self.add(lint(graph, asset.scene_of(index)))
            # A test does odd things on purpose, and says itself whether they went well.
            if graph.format.has_static_types and not is_self_checking(graph):
                has_stand_ins = isinstance(document, BareGraph) and not document.borrowed_from
                root = None if has_stand_ins or sources else document.json
                context = RuleContext(graph, asset.scene_of(index), root, effort, drawn_by)
                self._contexts[index] = context
                self.add([*logic_mistakes(context), *babylon_differences(context, not sources)])

    @property
    def has_only_bounds(self) -> bool:
        """Whether the file was written with boxes in place of geometry, so nothing can show it."""
        root = self._document.json
        meshes = (each.get("primitives") for each in objects(root, "meshes"))
        parts = (part for each in meshes if isinstance(each, list) for part in each)
        is_marked = any(BOUNDS in node for node in objects(root, "nodes"))
        return is_marked and not any(dig(each, "attributes") for each in parts)

    def play(self, seed: int, scenarios: Mapping[str, bytes | str], oracle: object = None) -> None:
        """Exercise each graph, and run the scenarios and the self-checks."""
        asset = self.asset
        for index in self._graphs:
            context = self._contexts.get(index)
            rules = RunRules(self._is_final) if context else None
            found, figures, self.exercises[index] = exercise(
                asset, index, seed, self._effort, rules, stuck_states(context) if context else ()
            )
            self._add_from_runs(found)
            if self._tree_nodes:
                figures["never_ran"] = self._whole_tree_nodes(figures["never_ran"])
            self.result["exercised"].append(figures)
        outcomes = [run_scenario(asset, name, text) for name, text in scenarios.items()]
        if asset.default_graph in self.exercises:
            outcomes.append(run_self_checks(asset, oracle, seed))
        for tests, found in outcomes:
            reported = {(each["code"], each["location"]) for each in self.result["diagnostics"]}
            self.result["tests"] += tests
            self.add(
                each for each in found if each.file or (each.code, each.location) not in reported
            )

    def _merge_graphs(self) -> None:
        """Put the merged graph in the place of its parts, also for scenarios that name none."""
        try:
            merged = self.asset.graph(ALL_GRAPHS)
        except FlowgraphError as fault:
            self.add(fault.diagnostics)
            return
        others = {i: each for i, each in self._graphs.items() if each.format != merged.format}
        self._graphs, self.asset.default_graph = {ALL_GRAPHS: merged, **others}, ALL_GRAPHS

    def _name_after_trees(self, graph: Graph, sources: Sequence[NodeSource]) -> None:
        for index, source in enumerate(sources):
            location = graph.locate(index)
            self._tree_nodes[location] = source.location
            graph.nodes[index].source = source._replace(location=location, number=index)

    def _whole_tree_nodes(self, locations: list[str]) -> list[str]:
        """Return the tree nodes of which all the graph nodes are among some."""
        chosen, tree_nodes = set(locations), self._tree_nodes
        others = {node for location, node in tree_nodes.items() if location not in chosen}
        found = dict.fromkeys(tree_nodes.get(each, each) for each in locations)
        return [each for each in found if each not in others]

    def _add_from_runs(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Add diagnostics. Where a proof has found the same, that only gains the scenario."""
        listed = self.result["diagnostics"]
        proved = {(each["code"], each["location"]): each for each in listed}
        for diagnostic in diagnostics:
            self.add([diagnostic])
            if same := proved.get((listed[-1]["code"], listed[-1]["location"])):
                same["scenario"] = listed.pop()["scenario"]

    def add(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Add diagnostics to the result, each with the objects that it concerns."""
        document = self._document
        for each in diagnostics:
            location = each.location
            if isinstance(document, BareGraph) and not each.file:
                location = document.location + location
            # A repair stands for all the places of its kind, and so for no object in particular.
            about = [] if each.code.startswith("repair-") else subjects(document.json, location)
            concerned = [Concerned(pointer=one.pointer, name=one.name) for one in about]
            found = finding(each, concerned, self._files)
            if not each.file:
                place = "" if each.code.startswith("repair-") else location
                found["id"] = digest(each.code, self._places.of(place))
            if (node := NODE.match(location)) and node[0] in self._tree_nodes:
                found["tree_node"] = self._tree_nodes[node[0]]
            self.result["diagnostics"].append(found)


def check_file(
    path: str, options: Options, then: Callable[[Check], None] = lambda _: None
) -> Result:
    """Check any file but a .blend. `then` lets a host add findings of its own."""
    if is_blend(path):
        return result(path, Diagnostic("needs-blender", "error", "A .blend file needs Blender."))
    if is_scenario(Path(path)):
        return result(path, _unmatched(Path(path)))
    beside, checked = companions(Path(path)), result(path)
    files = [*beside.scenarios, *(Path(each) for each in (options.scene, options.choices) if each)]
    findings: list[Finding] = []
    try:
        document = open_asset(path, options.scene, options.choices)
        findings += map(finding, _missing_graph(document.json, beside))
        check = Check(path, document, files, options.effort, all_graphs=options.all_graphs)
        checked = check.result
        if options.plays:
            scenarios = {each.name: read_json(each) for each in beside.scenarios}
            check.play(options.seed, scenarios, beside.oracle)
        then(check)
    except FlowgraphError as fault:
        checked["diagnostics"] += (finding(each, files=files) for each in fault.diagnostics)
    checked["diagnostics"] += findings
    return checked


def _missing_graph(root: Json, beside: Companions) -> Iterator[Diagnostic]:
    """Report a file without a graph. That is a fault only if something shows that it had one."""
    if formats_in(root):
        return
    used = root.get("extensionsUsed")
    if beside.scenarios or beside.oracle:
        sign = f"the scenario {beside.scenarios[0].name}" if beside.scenarios else "an oracle"
        message = f"The file has no behaviour graph, but {sign} lies beside it. {OPTIMISER}"
        yield Diagnostic("graph-removed", "error", message)
    elif isinstance(used, list) and EXTENSION in used:
        message = f"The file has no behaviour graph, but it lists {EXTENSION}. {OPTIMISER}"
        yield Diagnostic("graph-removed", "warning", message, "/extensionsUsed")
    else:
        yield Diagnostic("no-graph", "info", NO_GRAPH)


def _unmatched(scenario: Path) -> Diagnostic:
    """Report a scenario without an asset. Unless it is named as one, it may be meant for `run`."""
    message = "The scenario matches no .glb, .gltf or graph beside it, so it was not played."
    severity: Severity = "error" if is_named_as_scenario(scenario) else "warning"
    return Diagnostic("unmatched-scenario", severity, message)


def is_blend(path: str) -> bool:
    return path.lower().endswith(".blend")


def _repair_as_error(diagnostic: Diagnostic) -> Diagnostic:
    """Turn the report of a repair into an error, because strict viewers refuse the file."""
    if not diagnostic.code.startswith("repair-"):
        return diagnostic
    message = f"An outdated form, which upgrade repairs. {diagnostic.message}"
    return replace(diagnostic, severity="error", message=message)
