"""Compiles the behaviours of a scene into one graph of standard operations."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from .. import gc_pause, limits
from ..diagnostics import Diagnostic, child
from ..formats.gltf.read_only_properties import ROOT
from ..formats.gltf.reader import SCHEDULE, TRAITS
from ..graph import Graph, Patching
from ..values import Value
from .chosen_objects import ChoiceFinder
from .compiled import Compiled
from .every_frame import every_frame_nodes
from .expansion import title_of_node
from .finishing import add_start, finish
from .folding import Derivation
from .fragment import Fragment, FragmentBuilder
from .inlining import InlinedTree, Names
from .library import kind_of
from .model import OBJECT, NodePath, Target, Tree, TreeNode, Use
from .nesting import NestingError, TreeSizes
from .placing import NodeCopier, PlacedUse, RecordingIndex, ask_again, likeness, with_own_targets
from .resolving import ResolvedTree
from .scene_index import AnyScene, ChosenObjects, SceneIndex, WholeScene
from .survey import survey
from .tables import GraphTables
from .terms import TreeError
from .use_context import UseContext, possessive

__all__ = ["Compiled", "check_tree", "compile_behaviours"]
MOST_TEMPLATES = 8
"""How many compiled forms of one tree are kept for further uses to copy."""
SPARE_VARIABLES, SPARE_VARIABLES_PER_USE = 64, 4
"""How many variables patches may add before the behaviours have to be compiled again."""
ALL_PLAIN = ChosenObjects()
TOO_LARGE = f"The behaviours have more than {limits.GRAPH_NODES:,} nodes in all."


@gc_pause.paused()
def compile_behaviours(uses: Sequence[Use], scene: WholeScene) -> Compiled:
    """Return the graph that runs some behaviours. Their faults are in its diagnostics."""
    compiled = _Compilation(uses, scene, {}).run()
    choosing = {i: e.indices for i, e in compiled.placed.items() if e.fragment.context.chooses}
    if not choosing:
        return compiled
    finder = ChoiceFinder(compiled.graph, scene)
    chosen = {position: finder.chosen_by(indices) for position, indices in choosing.items()}
    return (
        compiled if {*chosen.values()} == {ALL_PLAIN} else _Compilation(uses, scene, chosen).run()
    )


def check_tree(tree: Tree) -> Mapping[str, str]:
    """Return the faults that need no scene, by node name. A group node has its first one."""
    found: dict[str, str] = {}
    compiled = compile_behaviours([Use(tree, Target(OBJECT, 0, "Self"))], AnyScene())
    for (_, names), text in sorted(compiled.faults.items(), key=lambda each: len(each[0].names)):
        if names:
            found.setdefault(names[0], f"{names[-1]}, inside: {text}" if names[1:] else text)
    return found


class _Template(NamedTuple):
    """A compiled use, for like ones to copy."""

    fragment: Fragment
    copier: NodeCopier
    scene: RecordingIndex

    def differences(self, use: Use, scene: SceneIndex) -> tuple[dict[str, str], list[Value]] | None:
        """Return the pointers and constants that a copy has for a use, or None if none would do."""
        context = self.fragment.context
        try:
            values = context.derivation.for_use(use.inputs)
        except TreeError:
            return None
        renamed = ask_again(self.scene.questions, context.use, use, scene) if values else None
        return (renamed, values) if values and renamed is not None else None


class _Compilation:
    """One run of the compiler."""

    def __init__(
        self, uses: Sequence[Use], scene: WholeScene, chosen: Mapping[int, ChosenObjects]
    ) -> None:
        """`chosen` is by the position of a use. Any other has only plain objects."""
        self._uses, self._scene, self._chosen = uses, scene, chosen
        self._tables = tables = GraphTables(Graph(TRAITS, SCHEDULE, f"{ROOT}/graphs/0"))
        tables.unit = scene.unit()
        self._diagnostics: list[Diagnostic] = []
        self._faults: dict[NodePath, str] = {}
        self._templates: dict[Hashable, list[_Template]] = {}
        resolve = cache(lambda tree: ResolvedTree(tree, tables.declared_events))
        self._inlined = cache(lambda tree: InlinedTree(tree, resolve))

    def run(self) -> Compiled:
        tables, placed, seen = self._tables, dict[int, PlacedUse](), Counter[Hashable]()
        positions, trees = self._measure()
        survey(tables, trees)
        roots = dict.fromkeys(self._uses[position].tree for position in positions)
        tables.every_frame = every_frame_nodes([*map(self._inlined, roots)])
        has_start = bool(positions) and any(_reads_authored(n) for t in trees for n in t.nodes)
        if has_start:
            add_start(tables)
        for position in positions:
            use = self._uses[position]
            owner = use.owner and (use.owner.id, use.owner.bone)
            key = (use.instance, owner, use.key, use.tree.id)
            seen[key] += 1
            placed[position] = self._place(position, (key, seen[key]))
            if len(tables.graph.nodes) > limits.GRAPH_NODES:
                self._report(position, (), Diagnostic("size-limit", "error", TOO_LARGE))
                break
        finish(tables, has_start)
        spare = SPARE_VARIABLES + SPARE_VARIABLES_PER_USE * len(positions)
        tables.graph.patching = Patching(len(tables.graph.variables) + spare)
        return Compiled(self._uses, tables, placed, self._diagnostics, self._faults)

    def _measure(self) -> tuple[list[int], list[Tree]]:
        """Return the positions of the uses that can be inlined, and the trees that they need."""
        sizes, positions, total = TreeSizes(), [], 0
        for position, use in enumerate(self._uses):
            try:
                total += sizes.measure(use.tree)
            except NestingError as why:
                self._report(position, why.names, why.diagnostic)
                continue
            if total > limits.GRAPH_NODES:
                self._report(position, (), Diagnostic("size-limit", "error", TOO_LARGE))
                return [], []
            positions.append(position)
        roots = [self._uses[position].tree for position in positions]
        return positions, [*dict.fromkeys([*roots, *sizes.sizes])]

    def _place(self, position: int, identity: Hashable) -> PlacedUse:
        use, tables = self._uses[position], self._tables
        chosen, offset = self._chosen.get(position, ALL_PLAIN), len(tables.graph.nodes)
        templates = self._templates.setdefault((likeness(use), chosen), [])
        for template in templates:
            if differences := template.differences(use, self._scene):
                break
        else:
            scene, own = RecordingIndex(self._scene), with_own_targets(use)
            context = UseContext(tables, scene, own, identity, Derivation(own.inputs), chosen)
            fragment = FragmentBuilder(context, self._inlined(use.tree)).build()
            template = _Template(fragment, NodeCopier(fragment), scene)
            differences = {}, [*context.derivation.values]
            if context.is_copyable and scene.is_complete:
                templates[:] = [template, *templates[: MOST_TEMPLATES - 1]]
        for names, text in template.fragment.errors.items():
            self._report(position, names, Diagnostic("tree-fault", "error", text))
        for names, text in template.fragment.lost.items():
            self._report(position, names, Diagnostic("lost-target", "warning", text))
        indices = [*range(offset, offset + len(template.fragment.owners))]
        placed = PlacedUse(template.fragment, use, identity, indices, *differences)
        template.copier.place(placed, position, tables)
        return placed

    def _report(self, position: int, names: Names, found: Diagnostic) -> None:
        """Record a fault, and give its diagnostic the words for the node and its location."""
        self._faults[NodePath(position, names)] = found.message
        message = f"{_mention(self._uses[position], names)}: {found.message}"
        location = child("/behaviours", position, *names)
        self._diagnostics.append(replace(found, message=message, location=location))


def _reads_authored(node: TreeNode) -> bool:
    reads = kind.reads_authored if (kind := kind_of(node.kind)) else False
    return bool(node.settings.get(reads) if isinstance(reads, str) else reads)


def _mention(use: Use, names: Names) -> str:
    """Return a tree node in words, such as `Move To in Door's Open`."""
    tree, title = use.tree, ""
    for depth, name in enumerate(names, 1):
        node = next(each for each in tree.nodes if each.name == name)
        if depth < len(names) and node.group:
            tree = node.group
        else:
            title = f"{title_of_node(node, kind_of(node.kind))} in "
    return f"{title}{possessive(use)}{tree.name}"
