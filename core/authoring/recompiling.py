"""Compiles an edited use again without the scene, from the answers that the scene gave before."""

import re
from collections.abc import Hashable, Iterator

from ..formats.gltf.references import named_by
from ..graph import NO_USAGE, Graph
from ..runtime.operation import operation_of
from ..values import Value
from .folding import Derivation
from .fragment import Fragment, FragmentBuilder
from .inlining import InlinedTree
from .model import Instance, Target, Use
from .placing import RecordingIndex, with_own_targets
from .scene_index import TargetError
from .tables import GraphTables
from .use_context import UseContext
from .value_edits import StructureError

TRANSFORM = re.compile(r"/nodes/\d+/(translation|rotation|scale|matrix|globalMatrix)")
"""The pointers that a graph can begin to read without any change to its object model."""


class RecordedIndex(RecordingIndex):
    """A `SceneIndex` that repeats another's answers. A new question raises StructureError."""

    def __init__(self, first: Fragment) -> None:
        recorded, use = first.context.scene, first.context.use
        assert isinstance(recorded, RecordingIndex)
        self.is_complete = recorded.is_complete
        self._own = {id(each) for each in (use.owner, *use.inputs.values()) if type(each) is Target}
        self._answers = {self._key(*each[:2]): each.answer for each in recorded.questions.values()}
        self.provided = set(needs_of(first))
        """All that the scene and the graph have been prepared for. See `needs_of`."""

    def _key(self, method: str, arguments: tuple[Value, ...]) -> Hashable:
        return method, *[(id(each),) if id(each) in self._own else each for each in arguments]

    def _ask(self, method: str, within: Instance, *arguments: Value) -> Value:
        if (key := self._key(method, arguments)) not in self._answers:
            raise StructureError
        if isinstance(answer := self._answers[key], TargetError):
            raise TargetError(*answer.args)
        return answer

    def _ask_scene(self, method: str, *arguments: Value) -> Value:
        return self._ask(method, (), *arguments)


def recompiled(old: Fragment, use: Use, inlined: InlinedTree, surveyed: GraphTables) -> Fragment:
    """Return the fragment for an edited use, with the targets that another was compiled for.

    Raises StructureError if it has a fault, or needs more of the scene or of other uses.
    """
    first = old.context
    if not _named_in(inlined) <= _named_in(old.inlined):  # Sooner said than by compiling.
        raise StructureError
    scene = first.scene if isinstance(first.scene, RecordedIndex) else RecordedIndex(old)
    targets = {key: each for key, each in first.use.inputs.items() if isinstance(each, Target)}
    own = first.use._replace(tree=use.tree, inputs={**with_own_targets(use).inputs, **targets})
    graph = surveyed.graph
    tables = GraphTables(
        Graph(graph.format, graph.schedule, graph.location),
        declared_events=surveyed.declared_events,
        directed=surveyed.directed,
        directed_by_link=surveyed.directed_by_link,
        every_frame={use.tree: surveyed.every_frame[use.tree]},
    )
    derivation = Derivation(own.inputs, first.derivation)
    new = FragmentBuilder(
        UseContext(tables, scene, own, first.identity, derivation), inlined
    ).build()
    if new.errors or new.lost != old.lost or not scene.provided.issuperset(needs_of(new)):
        raise StructureError
    return new


def _named_in(inlined: InlinedTree) -> set[Target]:
    return {each for tree in inlined.trees.values() for each in tree.named}


def needs_of(fragment: Fragment) -> Iterator[Hashable]:
    """Yield what a fragment needs of the object model, of Play's set-up and of other uses."""
    context = fragment.context
    declared = context.declarations
    yield from ((key, declared[i].type) for i, key in context.variables.items() if key.use is None)
    yield from (key for key in context.events.values() if key.use is None)
    for node in context.nodes:
        if node.op == "variable/interpolate":  # Any node that sets the variable has to cancel it.
            yield node.op, context.variables[node.config["variable"]]
        if extension := operation_of(node).extension:  # Physics needs the scene's bodies.
            yield "extension", extension
        if (usage := node.usage) is not NO_USAGE:
            if not usage.writes and usage.reads and all(map(TRANSFORM.fullmatch, usage.reads)):
                continue
            yield from (("reads", each) for each in usage.reads)
            yield from (("writes", each) for each in usage.writes)
            yield from (("picks", each) for each in (*usage.clicks, *usage.hovers))
            if usage.starts_animations:
                yield "starts animations"
        yield from filter(None, named_by(node))
