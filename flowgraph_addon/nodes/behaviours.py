"""The Behaviours list of an object or a scene: trees, each with values for its inputs."""

import uuid
from collections.abc import Iterator
from typing import Literal

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty
from bpy.types import Context, NodeTree, Object, PropertyGroup, Scene

from ...core.authoring.model import FLOW
from ...core.values import Value
from .edits import note_edit, on_edit
from .fields import ValueFields
from .sockets import InterfaceSocket, interface_sockets
from .tree_data import TreeData
from .typed_api import given

Holder = Object | Scene
"""What can have behaviours."""
OVERRIDABLE: set[Literal["LIBRARY_OVERRIDABLE"]] = {"LIBRARY_OVERRIDABLE"}
EXTENSIBLE: set[Literal["LIBRARY_OVERRIDABLE", "NO_PROPERTY_NAME", "USE_INSERTION"]] = {
    "LIBRARY_OVERRIDABLE",
    "USE_INSERTION",
}


class BehaviourInput(ValueFields, PropertyGroup):
    """One behaviour's value for an input of its tree. Its name is the input's key."""


def _tree_chosen(behaviour: "Behaviour", _context: Context) -> None:
    if not behaviour.name:
        behaviour.name = _new_key()
    behaviour.follow_interface()
    note_edit(behaviour.id_data)


def _new_key() -> str:
    # A library override tells entries apart by name, so no two files may make the same one.
    return uuid.uuid4().hex[:12]


class Behaviour(PropertyGroup):
    """One use of a tree. Its name is a key that stays the same, and is not shown."""

    tree: PointerProperty(
        type=NodeTree,
        name="Tree",
        description="The nodes that say what it does",
        poll=lambda _, tree: isinstance(tree, TreeData),
        update=_tree_chosen,
        override=OVERRIDABLE,
    )
    mute: BoolProperty(
        name="Mute",
        description="Leave this behaviour out of Play and of exported files",
        update=on_edit,
        options=set(),
        override=OVERRIDABLE,
    )
    show_expanded: BoolProperty(
        name="Expanded",
        description="Show the behaviour's inputs",
        default=True,
        options=set(),
        override=OVERRIDABLE,
    )
    inputs: CollectionProperty(type=BehaviourInput, override=EXTENSIBLE)

    def sockets(self) -> list[InterfaceSocket]:
        """Return the inputs of its tree that take a value."""
        if not isinstance(self.tree, TreeData) or self.tree.is_newer:
            return []
        return [each for each in interface_sockets(self.tree, "INPUT") if each.value_type != FLOW]

    def field(self, label: str) -> BehaviourInput:
        """Return what holds the value of the input with a label."""
        for socket in self.sockets():
            if socket.name == label:
                found: BehaviourInput = self.inputs[socket.identifier]
                return found
        raise KeyError(label)

    def follow_interface(self) -> None:
        """Have a field for each input of the tree. A new one starts with the default."""
        sockets = {each.identifier: each for each in self.sockets()}
        if self.tree is None or getattr(self.tree, "is_newer", True) or self.tree.is_missing:
            return
        if not given(self.id_data).override_library:
            for position in reversed(range(len(self.inputs))):
                if self.inputs[position].name not in sockets:
                    self.inputs.remove(position)
        for key, socket in sockets.items():
            if (field := self.inputs.get(key)) is None:
                field = self.inputs.add()
                field.name = key
            if field.stored_type != socket.value_type:
                field.stored_type = socket.value_type
                field.value = socket.block or socket.value

    def plain_inputs(self, types: dict[str, str]) -> dict[str, Value]:
        """Return the values of those fields that have the type of their input."""
        fields = (each for each in self.inputs if types.get(each.name) == each.stored_type)
        return {each.name: each.value for each in fields}


def behaviours_of(holder: Holder) -> "bpy.types.bpy_prop_collection_idprop[Behaviour]":
    return holder.flowgraph_behaviours  # type: ignore[union-attr, no-any-return]


def can_edit(holder: Holder) -> bool:
    """Whether changes to a list are kept. Those to a linked object or a system override are not."""
    override = holder.override_library
    return holder.is_editable and not (override and override.is_system_override)


def active_behaviour(holder: Holder) -> Behaviour | None:
    """Return the behaviour that the editor shows for an object or a scene."""
    found = behaviours_of(holder)
    return found[min(active_position(holder), len(found) - 1)] if found else None


def active_position(holder: Holder) -> int:
    return int(holder.flowgraph_active_behaviour)  # type: ignore[union-attr]


def set_active(holder: Holder, position: int) -> None:
    holder.flowgraph_active_behaviour = max(position, 0)  # type: ignore[union-attr]


def add_behaviour(holder: Holder, tree: NodeTree | None) -> Behaviour:
    """Add a behaviour at the end of a list, and make it the active one."""
    made: Behaviour = behaviours_of(holder).add()
    made.name = _new_key()
    made.tree = tree
    set_active(holder, len(behaviours_of(holder)) - 1)
    return made


def copy_behaviour(source: Behaviour, holder: Holder) -> Behaviour:
    """Give an object a behaviour with another's tree and values, or update the one it has."""
    alike = (each for each in behaviours_of(holder) if each.name == source.name)
    if (made := next(alike, None)) is None:
        made = add_behaviour(holder, None)
        made.name = source.name
    made.tree, made.mute = source.tree, source.mute
    for field in source.inputs:
        if (own := made.inputs.get(field.name)) is not None:
            own.value = field.value
    return made


def holders() -> Iterator[Holder]:
    """Yield every object and scene of the file that has a behaviour."""
    every: list[Holder] = [*bpy.data.objects, *bpy.data.scenes]
    return (each for each in every if behaviours_of(each))


def follow_interfaces(tree: NodeTree | None = None) -> None:
    """Bring the fields of the behaviours that use a tree, or of all, up to date."""
    for holder in holders():
        if holder.is_editable:
            for behaviour in behaviours_of(holder):
                if tree is None or behaviour.tree == tree:
                    behaviour.follow_interface()


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    return [
        (owner, name, definition)
        for owner in (Object, Scene)
        for name, definition in (
            ("flowgraph_behaviours", CollectionProperty(type=Behaviour, override=EXTENSIBLE)),
            ("flowgraph_active_behaviour", IntProperty(options={"HIDDEN"}, override=OVERRIDABLE)),
        )
    ]


CLASSES = (BehaviourInput, Behaviour)
