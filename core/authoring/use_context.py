"""What the nodes of one use of a behaviour share while they are compiled."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from ..graph import Constant, Event, Node, Variable
from ..values import NULL, REF, Value
from .conversions import quaternion_of
from .folding import Derivation
from .model import OBJECT, ROTATION, Scope, Target, Use, VariableDeclaration
from .scene_index import ChosenObjects, SceneIndex, TargetError
from .tables import GraphTables, MemberKey, VariantSwitch
from .terms import Term, graph_type, zero


@dataclass
class UseContext:
    """The graph nodes of one use so far. They are numbered from 0 until they join the graph."""

    tables: GraphTables
    scene: SceneIndex
    use: Use
    identity: Hashable
    """Tells the use from all others, in this compile and the next."""
    derivation: Derivation
    chosen: ChosenObjects
    chooses: bool = False
    """Whether a link gives the object of a transform node, so that `chosen` matters."""
    nodes: list[Node] = field(default_factory=list)
    variables: dict[int, MemberKey] = field(default_factory=dict)
    """The variables that the use declares or mentions."""
    declarations: dict[int, Variable] = field(default_factory=dict)
    """Each of them as it was declared then."""
    events: dict[int, MemberKey] = field(default_factory=dict)
    switches: list[VariantSwitch] = field(default_factory=list)
    undeclared: dict[str, VariableDeclaration] = field(default_factory=dict)
    is_copyable: bool = True
    """Whether like uses can have copies of the nodes. Not if one names something by its index."""

    def variable(self, key: MemberKey, variable: Variable) -> int:
        """Return the index of a variable, which is added if it is new."""
        if key.use is not None:
            variable = variable._replace(name=qualified(self.use, variable.name))
        index = self.tables.variable(key, variable)
        self.variables[index], self.declarations[index] = key, self.tables.graph.variables[index]
        return index

    def event(self, key: MemberKey, event: Event) -> int:
        """Return the index of an event, which is added if it is new."""
        index = self.tables.event(key, event)
        self.events[index] = key
        return index

    def declare(self, declared: VariableDeclaration, within: tuple[str, ...]) -> int:
        """Return the index of a variable that the group at the end of some names declares."""
        name, type_, initial, scope = declared
        key = MemberKey(name) if scope == Scope.SCENE else MemberKey(name, self.identity, within)
        if (index := self.tables.variables.get(key, -1)) in self.variables:
            return index
        label = ".".join((*key.within, name))
        return self.variable(key, Variable(label, graph_type(type_), self.initial(type_, initial)))

    def initial(self, type_: str, value: Value) -> Value:
        """Return a constant as a graph holds it. A missing or lost target is the null reference."""
        try:
            term = Term(type_, Constant(zero(type_) if value is None else value))
            return self.lowered(term).constant
        except TargetError:
            return NULL

    def lowered(self, term: Term) -> Term:
        """Return a term with the type and form that it has in a graph. Raises TargetError."""
        if term.type == ROTATION:
            return quaternion_of(term)
        type_ = graph_type(term.type)
        if type_ == REF and isinstance(term.source, Constant):
            return Term(REF, Constant(self.reference(term.source.value)))
        return term if type_ == term.type else Term(type_, term.source)

    def reference(self, given: Target | str | None) -> str:
        """Return the pointer of a target. Raises TargetError."""
        if not isinstance(given, Target):
            self.is_copyable &= not given
            return given or NULL
        if given.kind == OBJECT:
            return f"/nodes/{self.scene.node(given, self.use.instance)}"
        return self.scene.member(given, self.use.instance)


def qualified(use: Use, name: str | None) -> str | None:
    """Return the name in the graph of a variable that belongs to one use."""
    return f"{use.owner.bone or use.owner.name}.{name}" if use.owner else name


def possessive(use: Use) -> str:
    """Return the words before the name of a use's tree, such as `Door's `."""
    return f"{use.owner.bone or use.owner.name}'s " if use.owner else ""
