"""A node class for each definition, the group node, and how both are drawn."""

import textwrap
from contextlib import ExitStack
from typing import NamedTuple

import bpy
from bpy.types import Context, Node, NodeTree, UILayout

from ...core import custom_operations
from ...core.authoring.definition import Category, NodeDefinition
from ...core.authoring.library import definitions
from ...core.diagnostics import printable
from . import level_flow, overlay
from .edits import is_paused, note_undo
from .faults import fault_of
from .field_drawing import draw_bare
from .node_data import (
    OPERATION,
    GroupData,
    OperationNode,
    node_idname,
    property_name,
    setting_property,
)
from .reading import location_of
from .sockets import shown_sockets
from .tree_data import GROUP_NODE, TREE_TYPE, VARIABLE, TreeData, declared_around
from .typed_api import Icon, button, floats, given


class CategoryStyle(NamedTuple):
    icon: Icon
    hue: tuple[float, float, float]
    width: int


CATEGORY_STYLES = {
    Category.EVENT: CategoryStyle("LIGHT_SUN", (0.85, 0.2, 0.2), 160),
    Category.FLOW: CategoryStyle("FORWARD", (0.6, 0.6, 0.6), 150),
    Category.SCENE: CategoryStyle("OBJECT_DATA", (0.1, 0.7, 0.5), 180),
    Category.PHYSICS: CategoryStyle("RIGID_BODY", (0.9, 0.55, 0.1), 180),
    Category.MATH: CategoryStyle("DRIVER_TRANSFORM", (0.15, 0.45, 0.9), 150),
    Category.VARIABLE: CategoryStyle("RNA", (0.65, 0.3, 0.85), 160),
}
GROUP_STYLE = CategoryStyle("NODETREE", (0.45, 0.7, 0.15), 180)
TINT = 0.24
"""How much of a category's hue is mixed into the theme's colour for a node's body."""


def _tint(node: Node, style: CategoryStyle) -> None:
    themes = given(bpy.context.preferences).themes
    backdrop = floats(themes[0].node_editor.node_backdrop) if themes else (0.19, 0.19, 0.19)
    node.use_custom_color = True
    node.color = [backdrop[at] + (hue - backdrop[at]) * TINT for at, hue in enumerate(style.hue)]


def _header(node: Node, title: str) -> str:
    suffix = overlay.state.current.suffix(bpy.context, node)
    return printable(f"{title} {suffix}" if suffix else title)


def _draw_buttons(node: OperationNode | GroupData, context: Context, layout: UILayout) -> None:
    if node.options_socket() is None:
        node.draw_body(context, layout)
    elif node.is_level():
        level_flow.raise_inputs(
            layout, node, location_of(node)[1], len(shown_sockets(node.outputs))
        )


def _draw_body(node: OperationNode | GroupData, context: Context, layout: UILayout) -> None:
    node.draw_options(layout)
    shown = overlay.state.current
    if fault := fault_of(node) or shown.fault(context, node):
        column = layout.box().column(align=True)
        column.alert, column.scale_y = True, 0.75
        room = max(int((node.width - 50) / 6), 8)
        lines = textwrap.wrap(printable(fault), room, max_lines=8, placeholder="…")
        for position, line in enumerate(lines):
            column.label(text=line, icon="NONE" if position else "ERROR", translate=False)
    shown.draw_buttons(context, layout, node)


class DefinedNode(OperationNode):
    """The drawing and the callbacks that all nodes with a definition share."""

    @classmethod
    def poll(cls, node_tree: NodeTree | None) -> bool:
        return node_tree is not None and node_tree.bl_idname == TREE_TYPE

    def init(self, context: Context | None) -> None:
        _tint(self, CATEGORY_STYLES[self.definition.category])
        if not is_paused():
            self.refresh()

    def draw_label(self) -> str:
        # As on Blender's own Math node, the operation takes the place of the title.
        if setting := self.definition.settings.get(OPERATION):
            chosen = getattr(self, property_name(OPERATION))
            labels = (each.label for each in setting.choices if each.key == chosen)
            return _header(self, next(labels, self.definition.title))
        return _header(self, self.definition.title)

    def draw_buttons(self, context: Context, layout: UILayout) -> None:
        _draw_buttons(self, context, layout)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        _draw_body(self, context, layout)

    def draw_options(self, layout: UILayout) -> None:
        self.draw_settings(layout, with_advanced=False)

    def draw_buttons_ext(self, context: Context, layout: UILayout) -> None:
        self.draw_settings(layout, with_advanced=True)

    def draw_settings(self, layout: UILayout, with_advanced: bool) -> None:
        for key, setting in self.definition.settings.items():
            name = property_name(key)
            if setting.is_advanced and not with_advanced:
                continue
            if setting.default is None:
                draw_bare(layout, getattr(self, name), setting.label)
            elif setting.names:
                self._draw_name(layout.row(align=True), name, setting.names)
            elif key == self.definition.type_setting and self._is_declared(VARIABLE):
                row = layout.row()
                row.enabled = False
                row.prop(self, name, text=setting.label if with_advanced else "")
            elif with_advanced or not isinstance(setting.default, str):
                layout.prop(self, name)
            else:
                layout.prop(self, name, text="", placeholder=setting.label)

    def _is_declared(self, kind: str) -> bool:
        name = self.named(kind)
        is_own = name in self.tree.declarations(kind)
        return bool(name) and (is_own or name in declared_around(self.tree, kind))

    def _draw_name(self, row: UILayout, name: str, kind: str) -> None:
        row.prop(self, name, text="", placeholder=kind.title(), translate=False)
        if not self._is_declared(kind):
            row.context_pointer_set("flowgraph_node", self)
            button(row, "flowgraph.declare", text="", icon="ADD", kind=kind)


class GroupNode(GroupData):
    """A tree that is used as one node"""

    bl_idname, bl_label, bl_icon = GROUP_NODE, "Group", GROUP_STYLE.icon
    bl_width_default = GROUP_STYLE.width

    @classmethod
    def poll(cls, node_tree: NodeTree | None) -> bool:
        return node_tree is not None and node_tree.bl_idname == TREE_TYPE

    def poll_instance(self, node_tree: NodeTree | None) -> bool:
        """Blender asks this before it pastes the node, and so refuses recursion."""
        group = self.node_tree
        return self.poll(node_tree) and not (
            isinstance(group, TreeData) and node_tree in group.with_groups()
        )

    def init(self, context: Context | None) -> None:
        _tint(self, GROUP_STYLE)

    def draw_label(self) -> str:
        return _header(self, self.node_tree.name if self.node_tree else "Group")

    def draw_buttons(self, context: Context, layout: UILayout) -> None:
        _draw_buttons(self, context, layout)

    def draw_body(self, context: Context, layout: UILayout) -> None:
        _draw_body(self, context, layout)

    def draw_options(self, layout: UILayout) -> None:
        layout.template_ID(self, "node_tree")


def _node_class(definition: NodeDefinition) -> type[DefinedNode]:
    style = CATEGORY_STYLES[definition.category]
    settings = definition.settings.items()
    members = {
        "__annotations__": {property_name(key): setting_property(key, s) for key, s in settings},
        "bl_idname": node_idname(definition.id),
        "bl_label": definition.title,
        "bl_description": definition.description.removesuffix("."),
        "bl_icon": style.icon,
        "bl_width_default": style.width,
        "definition": definition,
    }
    return type(node_idname(definition.id), (DefinedNode,), members)


def _catch_up(classes: dict[str, type[DefinedNode]]) -> None:
    """The class of an operation that has gone stays, since Blender 4.3 may crash without it."""
    for kind, definition in definitions().items():
        if kind not in classes:
            classes[kind] = _node_class(definition)
            bpy.utils.register_class(classes[kind])
        classes[kind].definition = definition
    note_undo()


def _unregister(classes: dict[str, type[DefinedNode]]) -> None:
    for each in classes.values():
        bpy.utils.unregister_class(each)


def register(undo: ExitStack) -> None:
    """Have a class for each definition, also as other add-ons' operations come and go."""
    classes: dict[str, type[DefinedNode]] = {}

    def observer() -> None:
        _catch_up(classes)

    undo.callback(_unregister, classes)
    custom_operations.observers.append(observer)
    undo.callback(custom_operations.observers.remove, observer)
    observer()
