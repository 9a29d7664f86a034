"""What a behaviour tree stores besides its nodes: its format, variables and events."""

from typing import TypeAlias

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context, NodeTree, PropertyGroup

from ...core.authoring.conversions import type_label
from ...core.authoring.model import (
    COLLECTION,
    FLOW,
    EventDeclaration,
    Scope,
    Socket,
    VariableDeclaration,
)
from ...core.values import STRING
from ..storage.stored import DataBlock
from .edits import is_paused, note_edit, on_edit, state
from .fields import ValueFields
from .socket_types import OTHER, STYLES

TREE_TYPE, GROUP_NODE = "FlowgraphBehaviourTree", "FlowgraphGroupNode"
FORMAT_VERSION = 1
VARIABLE, EVENT = "variable", "event"
"""What a setting may name."""
TYPES = [each for each in STYLES if each not in (FLOW, STRING, COLLECTION, OTHER)]
"""Those that a variable or an event's value can be given."""
SCOPES = [
    (Scope.USE.value, "Each Use", "Each object that has this behaviour keeps its own value"),
    (Scope.SCENE.value, "Scene", "All behaviours that declare this name so share one value"),
]


def _redeclared(item: PropertyGroup, _context: Context) -> None:
    tree = item.id_data
    note_edit(tree)
    if isinstance(tree, TreeData) and not is_paused():
        tree.follow_declarations()


def _get_type(item: "TypedName") -> int:
    return TYPES.index(item.value_type) if item.value_type in TYPES else -1


def _set_type(item: "TypedName", position: int) -> None:
    item.stored_type = TYPES[position]


class TypedName(ValueFields):
    name: StringProperty(name="Name", description="What nodes call it", update=_redeclared)
    type: EnumProperty(
        name="Type",
        description="The kind of value that it holds",
        items=[(each, type_label(each), f"A value of the type {each}") for each in TYPES],
        get=_get_type,
        set=_set_type,
        update=_redeclared,
        options=set(),
    )


class TreeVariable(TypedName, PropertyGroup):
    """A variable of a tree. Its constant is the initial value."""

    known_as: StringProperty(options={"HIDDEN"})
    """The name that nodes have for it, until they have followed a change."""
    scope: EnumProperty(
        name="Scope", description="Who shares it", items=SCOPES, update=on_edit, options=set()
    )

    def as_plain(self) -> VariableDeclaration:
        return VariableDeclaration(self.name, self.value_type, self.value, Scope(self.scope))


class TreeEventValue(TypedName, PropertyGroup):
    """A value that an event carries. Its constant is the default."""

    def as_plain(self) -> Socket:
        return Socket(self.name, self.name, self.value_type, self.value)


class TreeEvent(PropertyGroup):
    """A custom event of a tree."""

    name: StringProperty(name="Name", description="What nodes call it", update=_redeclared)
    known_as: StringProperty(options={"HIDDEN"})
    is_external: BoolProperty(
        name="External",
        description="Let the page or program that shows the file send and receive it by its name",
        default=True,
        update=on_edit,
        options=set(),
    )
    carried: CollectionProperty(type=TreeEventValue)

    def as_plain(self) -> EventDeclaration:
        values = tuple(each.as_plain() for each in self.carried)
        return EventDeclaration(self.name, values, self.is_external)


class LinkBackup(PropertyGroup):
    """The far end of a link. Its name is the identifier of the socket there."""

    node: StringProperty()
    is_muted: BoolProperty()


class SocketBackup(ValueFields, PropertyGroup):
    """What a socket of Group Input or Group Output held on saving. Its name is its identifier."""

    node: StringProperty()
    hide: BoolProperty()
    ends: CollectionProperty(type=LinkBackup)


Declarations: TypeAlias = "bpy.types.bpy_prop_collection_idprop[TreeVariable | TreeEvent]"


class TreeData(NodeTree):
    """The base of the tree type, for the modules that the tree type itself needs."""

    format_version: IntProperty(options={"HIDDEN"})
    """0 until the tree is first changed."""
    extras: StringProperty(options={"HIDDEN"})
    known_interface: StringProperty(options={"HIDDEN"})
    """The interface as the tree's users last followed it."""
    variables: CollectionProperty(type=TreeVariable)
    events: CollectionProperty(type=TreeEvent)
    asset_blocks: CollectionProperty(type=DataBlock)
    """For an imported graph, the `blocks` of the asset that it was written for."""
    socket_backups: CollectionProperty(type=SocketBackup)
    """Filled only in a saved file."""
    active_variable: IntProperty(name="Variable", description="The variable that is shown below")
    active_event: IntProperty(name="Event", description="The event that is shown below")

    @property
    def is_newer(self) -> bool:
        """Whether a later release saved it. Such a tree is neither read nor changed."""
        return bool(self.format_version > FORMAT_VERSION)

    @property
    def is_changeable(self) -> bool:
        return self.is_editable and not self.is_newer

    def follow_declarations(self) -> None:
        """Bring nodes up to date with the variables and events."""
        raise NotImplementedError

    def declarations(self, kind: str) -> Declarations:
        """Return its variables for VARIABLE, or its events for EVENT."""
        found: Declarations = self.variables if kind == VARIABLE else self.events
        return found

    def group_ids(self) -> frozenset[int]:
        """Return the session_uid of the tree of each of its group nodes."""
        if self.session_uid not in state.groups:
            trees = (getattr(each, "node_tree", None) for each in self.nodes)
            found = frozenset(each.session_uid for each in trees if each)
            state.groups[self.session_uid] = found
        return state.groups[self.session_uid]

    def with_groups(self) -> list["TreeData"]:
        """Return it and every group in it, at any depth."""
        found, rest = [self], {each.session_uid: each for each in all_trees() if each != self}
        for tree in found:
            found.extend(rest.pop(uid) for uid in sorted(tree.group_ids()) if uid in rest)
        return found

    def with_parents(self) -> list["TreeData"]:
        """Return it and then the trees that have it as a group at any depth, the nearest first."""
        found, rest = [self], {each: each.group_ids() for each in all_trees() if each != self}
        for tree in found:
            for parent in [each for each, ids in rest.items() if tree.session_uid in ids]:
                found.append(parent)
                del rest[parent]
        return found


def all_trees() -> list[TreeData]:
    return [each for each in bpy.data.node_groups if isinstance(each, TreeData)]


def new_tree(name: str) -> TreeData:
    """Return an empty behaviour tree."""
    tree = bpy.data.node_groups.new(name, TREE_TYPE)  # type: ignore[arg-type]
    assert isinstance(tree, TreeData)
    tree.format_version = FORMAT_VERSION
    return tree


def recursion_refusal(group: TreeData, into: TreeData) -> str:
    """Return why a tree cannot be a group in another, or an empty string."""
    if group == into:
        return f"{group.name} cannot be a group inside itself"
    if into in group.with_groups():
        return f"{group.name} cannot be a group inside {into.name}, because it contains {into.name}"
    return ""


def declared_around(tree: TreeData, kind: str) -> dict[str, TreeVariable | TreeEvent]:
    """Return the variables or the events that a tree's nodes can name. The nearest one wins."""
    found: dict[str, TreeVariable | TreeEvent] = {}
    # An event is one for the whole scene, whichever tree declares it.
    for each in (*tree.with_parents(), *(all_trees() if kind == EVENT else ())):
        found = {item.name: item for item in each.declarations(kind)} | found
    return found


CLASSES = (TreeVariable, TreeEventValue, TreeEvent, LinkBackup, SocketBackup)
