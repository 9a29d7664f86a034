"""What a node stores: a property for each setting of its definition, and its sockets."""

import json
import re
import zlib
from collections.abc import Callable, Mapping
from typing import ClassVar

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Node, PropertyGroup

from ...core.authoring.definition import Choice, NodeDefinition, NodeSetting, NodeShape, NodeSockets
from ...core.authoring.model import EventDeclaration, SettingValue, Target
from ...core.authoring.terms import graph_type
from ...core.values import REF
from . import precision
from .edits import is_paused, note_edit, paused
from .fields import ValueFields
from .links import links_of
from .sockets import HasOptions, interface_sockets, match_sockets
from .tree_data import (
    EVENT,
    VARIABLE,
    TreeData,
    TreeEvent,
    TreeVariable,
    declared_around,
    recursion_refusal,
)

OPERATION = "operation"
"""The setting whose choice names a node, and is offered on its own in searches."""
Settings = Mapping[str, SettingValue | Target | None]
FIELD_KINDS: dict[type, Callable[..., object]] = {
    bool: BoolProperty,
    int: IntProperty,
    float: FloatProperty,
    str: StringProperty,
}
Declared = Mapping[str, TreeVariable | TreeEvent]


def node_idname(kind: str) -> str:
    """Return the `bl_idname` of the node class for a definition's id."""
    return "Flowgraph_" + re.sub(r"\W", "__", kind)


def property_name(setting: str) -> str:
    """Return the property of a setting, which must not hide one that every node has."""
    return f"setting_{setting}"


def item_name(choice: str) -> str:
    """Return the identifier of a choice in its list. Blender takes an empty one for a heading."""
    return choice or "(none)"


class TargetSetting(ValueFields, PropertyGroup):
    """A setting that is a data-block of any kind."""

    own_type = REF


class OperationNode(HasOptions, Node):
    """The base of each class that is made from a `NodeDefinition`."""

    definition: ClassVar[NodeDefinition]

    unlisted: StringProperty(options={"HIDDEN"})
    """JSON with the settings that their fields cannot hold, as an imported graph may have."""
    typed_with: StringProperty(options={"HIDDEN"})
    """The links that it had when its type was last chosen by hand."""

    @property
    def tree(self) -> TreeData:
        assert isinstance(self.id_data, TreeData)
        return self.id_data

    def read_settings(self) -> dict[str, SettingValue | Target | None]:
        found: dict[str, SettingValue | Target | None] = {}
        for key, setting in self.definition.settings.items():
            held = getattr(self, property_name(key))
            if setting.choices:
                found[key] = "" if held == item_name("") else held
            elif setting.default is None:
                found[key] = held.value or None
            else:
                found[key] = precision.as_typed(held) if isinstance(held, float) else held
        return found | json.loads(self.unlisted) if self.unlisted else found

    def write_settings(self, settings: Settings) -> None:
        for key, value in settings.items():
            setting = self.definition.settings.get(key)
            if setting is not None and setting.default is None:
                getattr(self, property_name(key)).value = value
            elif setting is not None and _holds(setting, value):
                held = item_name(str(value)) if setting.choices else value
                setattr(self, property_name(key), held)
            else:
                self.unlisted = json.dumps({**json.loads(self.unlisted or "{}"), key: value})

    def naming_setting(self, kind: str) -> str:
        """Return the key of the setting that names a VARIABLE or an EVENT, if it has one."""
        return next((key for key, s in self.definition.settings.items() if s.names == kind), "")

    def named(self, kind: str) -> str:
        """Return the name of its VARIABLE or EVENT, or an empty string."""
        key = self.naming_setting(kind)
        return getattr(self, property_name(key)) if key else ""

    def shown_settings(self) -> list[str]:
        """Return the keys of the settings that are on the node, and not only in the sidebar."""
        return [key for key, each in self.definition.settings.items() if not each.is_advanced]

    def sockets_for(self, settings: Settings, event: EventDeclaration | None) -> NodeSockets:
        return self.definition.sockets(NodeShape(settings, event))

    def match(self, event: EventDeclaration | None) -> None:
        """Give it the sockets that its settings and its event call for."""
        wanted = self.sockets_for(self.read_settings(), event)
        match_sockets(self.inputs, wanted.inputs)
        match_sockets(self.outputs, wanted.outputs)

    def follow(self, variables: Declared, events: Declared) -> None:
        """Take the type of its variable, and the sockets for its settings."""
        variable, event = variables.get(self.named(VARIABLE)), events.get(self.named(EVENT))
        if isinstance(variable, TreeVariable) and (key := self.definition.type_setting):
            choices = {each.key for each in self.definition.settings[key].choices}
            types = (variable.value_type, graph_type(variable.value_type))
            type_ = next((each for each in types if each in choices), None)
            if type_ and self.read_settings()[key] != type_:
                with paused():
                    self.write_settings({key: type_})
        if isinstance(event, TreeEvent):
            self.match(event.as_plain())
        elif not (self.named(EVENT) and (self.inputs or self.outputs)):
            # While its event is unknown, as after a paste, it keeps its sockets and their links.
            self.match(None)

    def refresh(self) -> None:
        """Follow its settings, and the declarations that they name."""
        variables, events = (
            declared_around(self.tree, kind) if self.named(kind) else {}
            for kind in (VARIABLE, EVENT)
        )
        self.follow(variables, events)

    def link_summary(self) -> str:
        ends = (
            f"{link.from_node.name}>{link.to_node.name}>{link.to_socket.identifier}"
            for link in links_of(self.tree)
            if self in (link.from_node, link.to_node)
        )
        return str(zlib.crc32("".join(sorted(ends)).encode()))


def _group_chosen(node: "GroupData", _context: Context) -> None:
    tree, group = node.id_data, node.node_tree
    assert isinstance(tree, TreeData)
    note_edit(tree)
    why = recursion_refusal(group, tree) if isinstance(group, TreeData) else ""
    if why:
        node.node_tree = None
    node.refusal = why
    if not is_paused():
        node.refresh()


class GroupData(HasOptions, Node):
    """The base of the group node.

    It is no `NodeCustomGroup`, which does not call back when its tree is chosen, and in Blender
    5.2 takes no tree that has a reroute.
    """

    node_tree: PointerProperty(
        type=bpy.types.NodeTree,
        name="Group",
        description="The tree that this node stands for",
        poll=lambda _, tree: isinstance(tree, TreeData),
        update=_group_chosen,
    )
    refusal: StringProperty(options={"HIDDEN"})
    """Why the tree that was last chosen has not been taken."""

    def refresh(self) -> None:
        """Take the sockets of its tree's interface. Without a tree it keeps those that it has."""
        group = self.node_tree
        if isinstance(group, TreeData) and not (group.is_newer or group.is_missing):
            for side, in_out in ((self.inputs, "INPUT"), (self.outputs, "OUTPUT")):
                match_sockets(side, [each.as_plain() for each in interface_sockets(group, in_out)])


def _holds(setting: NodeSetting, value: object) -> bool:
    if setting.choices:
        return any(each.key == value for each in setting.choices)
    if type(value) is int:
        return type(setting.default) is int and -(2**31) <= value < 2**31
    if type(value) is float and precision.as_typed(precision.as_shown(value)) != value:
        return False
    return type(value) is type(setting.default) and "\0" not in str(value)


def _setting_edited(key: str, node: OperationNode) -> None:
    note_edit(node.tree)
    if node.unlisted:
        rest = {name: value for name, value in json.loads(node.unlisted).items() if name != key}
        node.unlisted = json.dumps(rest) if rest else ""
    if not is_paused():
        if key == node.definition.type_setting:
            node.typed_with = node.link_summary()
        node.refresh()


def _enum_item(setting: NodeSetting, choice: Choice) -> tuple[str, str, str, int]:
    # Files store the number, so it comes from the key and not from the position.
    number = zlib.crc32(choice.key.encode()) & 0x7FFFFF
    description = choice.description or f"{setting.label}: {choice.label}"
    return item_name(choice.key), choice.label, description, number


def setting_property(key: str, setting: NodeSetting) -> object:
    """Return the Blender property for one setting of a definition."""
    name, description, default = setting.label, setting.description, setting.default
    if default is None:
        return PointerProperty(type=TargetSetting, name=name, description=description)
    make = FIELD_KINDS[type(default)]
    details: dict[str, object] = {}
    if setting.choices:
        details["items"] = [_enum_item(setting, each) for each in setting.choices]
        make, default = EnumProperty, item_name(str(default))
    elif setting.names:
        details["search"] = lambda node, _context, _text: [
            *declared_around(node.tree, setting.names)
        ]
    return make(
        name=name,
        description=description,
        default=default,
        options=set(),
        update=lambda node, _context: _setting_edited(key, node),
        **details,
    )
