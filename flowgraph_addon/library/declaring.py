"""The sidebar's panels for the active node, variables and events, and their operators."""

import bpy
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Panel, PropertyGroup, UILayout

from ...core.authoring.model import EventDeclaration, Socket, VariableDeclaration
from ...core.values import FLOAT
from ..nodes.edits import note_edit
from ..nodes.field_drawing import draw_in_panel
from ..nodes.node_classes import DefinedNode
from ..nodes.node_data import OperationNode
from ..nodes.socket_types import style_of
from ..nodes.sockets import own_sockets
from ..nodes.syncing import unique_name
from ..nodes.tree_data import EVENT, VARIABLE, TreeData, TreeEvent, TreeVariable, declared_around
from ..nodes.typed_api import Status, button
from ..nodes.writing import declare_event, declare_variable
from ..ui.widgets import paragraph
from .tree_operator import TreeOperator, edited_tree, shown_tree

KINDS = [(VARIABLE, "Variable", "A value that is kept"), (EVENT, "Event", "A message")]


def _active(tree: TreeData, kind: str) -> PropertyGroup | None:
    position, items = getattr(tree, f"active_{kind}"), tree.declarations(kind)
    return items[position] if 0 <= position < len(items) else None


def _active_event(tree: TreeData) -> TreeEvent | None:
    return found if isinstance(found := _active(tree, EVENT), TreeEvent) else None


def _changed(tree: TreeData) -> Status:
    tree.follow_declarations()
    note_edit(tree)
    return {"FINISHED"}


class Declare(TreeOperator):
    """Add a variable or an event to this tree"""

    bl_idname, bl_label = "flowgraph.declare", "Declare"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    kind: EnumProperty(name="Kind", description="What to declare", items=KINDS)

    def execute(self, context: Context) -> Status:
        tree, kind = edited_tree(context), self.kind
        # The button on a node declares what that node names, with the sockets that it has.
        node = getattr(context, "flowgraph_node", None)
        node = node if isinstance(node, OperationNode) else None
        taken = set(declared_around(tree, kind))
        name = unique_name((node.named(kind) if node else "") or kind.title(), taken)
        if kind == VARIABLE:
            type_ = node.read_settings().get(node.definition.type_setting) if node else None
            declare_variable(tree, VariableDeclaration(name, str(type_ or FLOAT), None))
        else:
            declare_event(tree, EventDeclaration(name, _carried_by(node) if node else ()))
        if node:
            node.write_settings({node.naming_setting(kind): name})
        setattr(tree, f"active_{kind}", len(tree.declarations(kind)) - 1)
        return _changed(tree)


def _carried_by(node: OperationNode) -> list[Socket]:
    """Return the sockets that a node has kept from an event of another file."""
    fixed = node.sockets_for(node.read_settings(), None)
    return [
        Socket(each.key, each.name, each.value_type)
        for side, own in ((node.inputs, fixed.inputs), (node.outputs, fixed.outputs))
        for each in own_sockets(side)
        if each.key not in {socket.key for socket in own}
    ]


class Undeclare(TreeOperator):
    """Remove the variable or the event that is chosen in the list"""

    bl_idname, bl_label = "flowgraph.undeclare", "Remove"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    kind: EnumProperty(name="Kind", description="What to remove", items=KINDS)

    def execute(self, context: Context) -> Status:
        tree = edited_tree(context)
        if _active(tree, self.kind) is None:
            return {"CANCELLED"}
        position = getattr(tree, f"active_{self.kind}")
        tree.declarations(self.kind).remove(position)
        setattr(tree, f"active_{self.kind}", max(position - 1, 0))
        return _changed(tree)


class AddEventValue(TreeOperator):
    """Let the chosen event carry one more value"""

    bl_idname, bl_label = "flowgraph.add_event_value", "Add Value"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    def execute(self, context: Context) -> Status:
        tree = edited_tree(context)
        if (event := _active_event(tree)) is None:
            return {"CANCELLED"}
        name = unique_name("Value", set(event.carried.keys()))
        event.carried.add().name = name
        return _changed(tree)


class RemoveEventValue(TreeOperator):
    """Remove this value from the event"""

    bl_idname, bl_label = "flowgraph.remove_event_value", "Remove Value"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    position: IntProperty()

    def execute(self, context: Context) -> Status:
        tree = edited_tree(context)
        if (event := _active_event(tree)) is None:
            return {"CANCELLED"}
        event.carried.remove(self.position)
        return _changed(tree)


class DeclarationList(bpy.types.UIList):
    bl_idname = "FLOWGRAPH_UL_declarations"

    def draw_item(  # type: ignore[override]
        self,
        context: Context,
        layout: UILayout,
        _tree: TreeData,
        item: PropertyGroup,
        _icon: int,
        _active_data: TreeData,
        _active_property: str,
    ) -> None:
        row = layout.row(align=True)
        if isinstance(item, TreeVariable):
            row.template_node_socket(color=(*style_of(item.value_type).colour, 1.0))
        row.prop(item, "name", text="", emboss=False)


class AuthoringPanel(Panel):
    bl_space_type, bl_region_type, bl_category = "NODE_EDITOR", "UI", "Flowgraph"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return shown_tree(context) is not None

    def body(self, context: Context) -> UILayout:
        assert self.layout is not None
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.enabled = edited_tree(context).is_changeable
        return column


def _draw_list(layout: UILayout, tree: TreeData, kind: str) -> PropertyGroup | None:
    row = layout.row()
    row.template_list(
        DeclarationList.bl_idname, kind, tree, f"{kind}s", tree, f"active_{kind}", rows=2
    )
    buttons = row.column(align=True)
    button(buttons, Declare.bl_idname, text="", icon="ADD", kind=kind)
    button(buttons, Undeclare.bl_idname, text="", icon="REMOVE", kind=kind)
    return _active(tree, kind)


class ActiveNodePanel(AuthoringPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_active_node", "Node", 1

    def draw(self, context: Context) -> None:
        layout, node = self.body(context), edited_tree(context).nodes.active
        if node is None:
            paragraph(layout, context, "Press Shift-A to add a node, and type to search.")
            return
        layout.prop(node, "label")
        if isinstance(node, DefinedNode):
            node.draw_settings(layout, with_advanced=True)
            paragraph(layout, context, node.definition.description)


class VariablesPanel(AuthoringPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_tree_variables", "Variables", 2

    def draw(self, context: Context) -> None:
        layout = self.body(context)
        if isinstance(variable := _draw_list(layout, edited_tree(context), VARIABLE), TreeVariable):
            layout.prop(variable, "type")
            draw_in_panel(layout, variable, "Initial")
            layout.prop(variable, "scope")


class EventsPanel(AuthoringPanel):
    bl_idname, bl_label, bl_order = "FLOWGRAPH_PT_tree_events", "Events", 3

    def draw(self, context: Context) -> None:
        layout = self.body(context)
        if not isinstance(event := _draw_list(layout, edited_tree(context), EVENT), TreeEvent):
            return
        layout.prop(event, "is_external")
        for position, carried in enumerate(event.carried):
            box = layout.box()
            row = box.row(align=True)
            row.prop(carried, "name", text="")
            row.prop(carried, "type", text="")
            button(row, RemoveEventValue.bl_idname, text="", icon="X", position=position)
            draw_in_panel(box, carried, "Default")
        layout.operator(AddEventValue.bl_idname, icon="ADD")


CLASSES = (
    Declare,
    Undeclare,
    AddEventValue,
    RemoveEventValue,
    DeclarationList,
    ActiveNodePanel,
    VariablesPanel,
    EventsPanel,
)
