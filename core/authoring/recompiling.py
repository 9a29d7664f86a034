"""Compiles an edited use again, from the answers that the scene gave before."""

import re
from collections.abc import Hashable, Iterable, Iterator

from ..formats.gltf.references import named_by
from ..graph import NO_USAGE, Graph
from ..runtime.operation import operation_of
from ..values import Value
from .folding import Derivation
from .fragment import Fragment, FragmentBuilder
from .inlining import InlinedTree
from .model import Instance, Target, Use
from .placing import Question, RecordingIndex, with_own_targets
from .scene_index import NodeIndex, TargetError
from .tables import GraphTables
from .use_context import UseContext
from .value_edits import StructureError

TRANSFORM = re.compile(r"/nodes/\d+/(translation|rotation|scale|matrix|globalMatrix)")
"""The pointers that a graph can begin to read without any change to its object model."""
ABOUT_NODES = ("node", "placing_node", "parent_node", "axes")
"""The questions that a running program can answer anew."""


class RecordedIndex(RecordingIndex):
    """A `SceneIndex` that repeats the answers which a fragment was given.

    A new question about a node goes to `scene`, if there is one. Any other raises StructureError.
    """

    def __init__(self, old: Fragment, scene: NodeIndex | None) -> None:
        recorded, use = old.context.scene, old.context.use
        assert isinstance(recorded, RecordingIndex)
        self.is_complete, self._running_scene = recorded.is_complete, scene
        self._own = {id(each) for each in (use.owner, *use.inputs.values()) if type(each) is Target}
        self.questions = {self._key(*each[:2]): each for each in recorded.questions.values()}
        self.new_questions: dict[Hashable, Question] = {}
        self.provided: set[Hashable] = set(needs_of(old))
        """All that the scene and the graph have been prepared for. See `needs_of`."""
        self.new_writes: list[str] = []
        """The transforms that have been added to that."""
        if isinstance(recorded, RecordedIndex):
            self.provided |= recorded.provided

    def provide(self, needs: Iterable[Hashable]) -> None:
        """Add some needs to those that are provided for. Raises StructureError."""
        for need in set(needs) - self.provided:
            match need:
                case ("writes", str(pointer)) if self._running_scene and _are_transforms([pointer]):
                    self.new_writes.append(pointer)
                    self.provided.add(need)
                case _:
                    raise StructureError
        self._running_scene = None  # A host's index must not outlast the edit.

    def _key(self, method: str, arguments: tuple[Value, ...]) -> Hashable:
        return method, *[(id(each),) if id(each) in self._own else each for each in arguments]

    def _ask(self, method: str, within: Instance, *arguments: Value) -> Value:
        if (key := self._key(method, arguments)) not in self.questions:
            if within or method not in ABOUT_NODES or not self._running_scene:
                raise StructureError
            given = arguments if method == "axes" else (*arguments, within)
            answer = getattr(self._running_scene, method)(*given)
            self.questions[key] = self.new_questions[key] = Question(method, arguments, answer)
        if isinstance(answer := self.questions[key].answer, TargetError):
            raise TargetError(*answer.args)
        return answer

    def _ask_scene(self, method: str, *arguments: Value) -> Value:
        return self._ask(method, (), *arguments)


def recompiled(
    old: Fragment, use: Use, inlined: InlinedTree, surveyed: GraphTables, scene: RecordedIndex
) -> Fragment:
    """Return the fragment for an edited use, with the targets that another was compiled for.

    Raises StructureError if it has a fault, or needs more of the scene or of other uses.
    """
    first = old.context
    targets = {key: each for key, each in first.use.inputs.items() if isinstance(each, Target)}
    own = first.use._replace(tree=use.tree, inputs={**with_own_targets(use).inputs, **targets})
    graph = surveyed.graph
    tables = GraphTables(
        Graph(graph.format, graph.schedule, graph.location),
        declared_events=surveyed.declared_events,
        directed=surveyed.directed,
        directed_by_link=surveyed.directed_by_link,
        every_frame={use.tree: surveyed.every_frame[use.tree]},
        unit=first.tables.unit,
    )
    derivation = Derivation(own.inputs, first.derivation)
    context = UseContext(tables, scene, own, first.identity, derivation, first.chosen)
    new = FragmentBuilder(context, inlined).build()
    if new.errors or new.lost != old.lost:
        raise StructureError
    scene.provide(needs_of(new))
    return new


def _are_transforms(pointers: Iterable[str]) -> bool:
    return all(map(TRANSFORM.fullmatch, pointers))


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
            yield from (("writes", each) for each in usage.writes)
            if (usage.reads or usage.writes) and _are_transforms((*usage.reads, *usage.writes)):
                continue
            yield from (("reads", each) for each in usage.reads)
            yield from (("picks", each) for each in (*usage.clicks, *usage.hovers))
            if usage.starts_animations:
                yield "starts animations"
        yield from filter(None, named_by(node))
