"""Operators and menus that add nodes and set them up."""

import json
from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ...core.diagnostics import printable
from ...core.formats.gltf.editing import edits, members
from ...core.formats.gltf.editing.choices import properties_of
from ...core.formats.gltf.editing.draft import living
from ...core.graph import Link, Sockets
from ...core.ops import REGISTRY
from ...core.runtime.operation import ADAPTERS, Operation, title_of
from ...core.values import DEFAULTS, FLOAT
from ...core.view.names import owner_of
from ..playback import views
from . import editor_state, targets, trees, watcher
from .navigation import EditingOperator

FAMILIES = {
    "event": "Events",
    "flow": "Flow",
    "pointer": "Properties",
    "animation": "Animation",
    "variable": "Variables",
    "math": "Math",
    "type": "Convert",
}
OTHERS = "Other"


def offered() -> list[Operation]:
    """An extension's operation has to declare its sockets, and so needs fixed ones."""
    known = (op for op in REGISTRY.values() if op.extension != ADAPTERS)
    return [op for op in known if op.extension is None or isinstance(op.sockets, Sockets)]


@cache
def _item(name: str, description: str) -> tuple[str, str, str]:
    """Blender keeps no reference to an enumeration's items."""
    return name, title_of(name), description


def _operations(_operator: Any, _context: Any) -> list[tuple[str, str, str]]:
    return [_item(op.name, op.description) for op in offered()]


class NodeEditOperator(EditingOperator):
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    node: IntProperty(min=0)

    def edit(self, draft: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        if self.node not in self.desk.sheet.boxes:
            return {"CANCELLED"}
        with self.desk.editing() as draft:
            self.edit(draft)
        watcher.update(context)
        return {"FINISHED"}


class AddNode(EditingOperator):
    """Add a node to the graph"""

    bl_idname, bl_label = "flowgraph.add_node", "Add Node"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    operation: EnumProperty(
        name="Operation", description="What the node does", items=_operations, options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return f"{REGISTRY[properties.operation].description} ({properties.operation})"

    def invoke(self, context: Any, event: Any) -> Any:
        if (
            context.region
            and context.region.type == "WINDOW"
            and views.is_editor(context.space_data)
        ):
            context.space_data.cursor_location_from_region(
                event.mouse_region_x, event.mouse_region_y
            )
        self.execute(context)
        operators: Any = bpy.ops
        operators.node.translate_attach("INVOKE_DEFAULT")
        return {"FINISHED"}

    def execute(self, context: Any) -> Any:
        shown, space = self.desk, context.space_data
        x, y = space.cursor_location if views.is_editor(space) else (0, 0)
        with shown.editing() as draft:
            index, active = edits.add(draft, self.operation), context.view_layer.objects.active
            if (
                "nodeIndex" in REGISTRY[self.operation].settings
                and active
                and active.type == "MESH"
            ):
                edits.configure(draft, index, nodeIndex=targets.node_for(shown, active))
        shown.keep(shown.stored, placed={index: (round(x), round(-y))})
        shown.focus = None
        watcher.update(context)
        trees.choose(trees.the_tree(), index)
        return {"FINISHED"}


class BringNode(EditingOperator):
    """Show this node on the open page too, so that it can be linked to those here"""

    bl_idname, bl_label = "flowgraph.bring_node", "Bring Here"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    node: IntProperty(min=0)

    def execute(self, _context: Any) -> Any:
        shown = self.desk
        if self.node not in shown.sheet.boxes:
            bottom = max((card.y + card.height for card in shown.sheet.boxes.values()), default=0)
            shown.keep(shown.stored, placed={self.node: (0, bottom + 40)})
        shown.focus = self.node
        return {"FINISHED"}


class Unlink(NodeEditOperator):
    """Remove this link"""

    bl_idname, bl_label = "flowgraph.unlink", "Unlink"

    socket: StringProperty()
    is_flow: BoolProperty()

    def edit(self, draft: Any) -> None:
        (edits.link_flow if self.is_flow else edits.link_value)(
            draft, Link(self.node, self.socket), None
        )


class Point(NodeEditOperator):
    """Use this property"""

    bl_idname, bl_label = "flowgraph.point", "Property"

    pointer: StringProperty()

    def edit(self, _draft: Any) -> None:
        targets.point(self.desk, self.node, self.pointer)


class TakeValue(NodeEditOperator):
    """Use the value that the property has in the scene now"""

    bl_idname, bl_label = "flowgraph.take_value", "Take Value"

    def edit(self, draft: Any) -> None:
        value = targets.present_value(
            self.desk, targets.pointer_in(draft.graph.nodes[self.node]) or ""
        )
        edits.set_constant(draft, Link(self.node, "value"), value)


class ChooseMember(NodeEditOperator):
    """Use this variable or event"""

    bl_idname, bl_label = "flowgraph.choose_member", "Choose"

    member: IntProperty(description="Its index, or -1 for a new one")

    def edit(self, draft: Any) -> None:
        name, index = next(iter(REGISTRY[draft.graph.nodes[self.node].op].settings)), self.member
        if index < 0:
            index = (
                members.add_event(draft) if name == "event" else members.add_variable(draft, FLOAT)
            )
        edits.configure(draft, self.node, **{name: [index]})


class Retype(NodeEditOperator):
    """Give the node's inputs these types"""

    bl_idname, bl_label = "flowgraph.retype", "Type"

    types: StringProperty(description="JSON: a pointer's type, or the types by input")

    def edit(self, draft: Any) -> None:
        types = json.loads(self.types)
        if isinstance(types, str):
            edits.configure(draft, self.node, type=types)
        else:
            edits.retype(draft, self.node, types)


class NodeMenu(bpy.types.Menu):
    bl_label = ""
    bl_options = {"SEARCH_ON_KEY_PRESS"}  # noqa: RUF012
    layout: Any

    def draw(self, context: Any) -> None:
        node = getattr(context, "node", None)
        if editor_state.opened.current and node and node.is_current:
            self.fill(editor_state.opened.current, node.index)

    def fill(self, shown: editor_state.EditorState, index: int) -> None:
        raise NotImplementedError

    def entry(self, operator: str, text: str, **properties: Any) -> None:
        button = self.layout.operator(
            f"flowgraph.{operator}", text=printable(text), translate=False
        )
        for name, value in properties.items():
            setattr(button, name, value)


class PropertiesMenu(NodeMenu):
    """Choose the property that the node reads or changes"""

    bl_idname = "FLOWGRAPH_MT_properties"

    def fill(self, shown: editor_state.EditorState, index: int) -> None:
        node = shown.graph.nodes[index]
        owner = owner_of(targets.pointer_in(node) or "")
        for pointer, title in properties_of(shown.draft.scene, owner, node.op):
            self.entry("point", title, node=index, pointer=pointer)


class MembersMenu(NodeMenu):
    """Choose the node's variable or event, or make a new one"""

    bl_idname = "FLOWGRAPH_MT_members"

    def fill(self, shown: editor_state.EditorState, index: int) -> None:
        kind = shown.graph.nodes[index].op.partition("/")[0]
        for place in living(shown.draft.header, kind):
            self.entry("choose_member", getattr(shown.names, kind)(place), node=index, member=place)
        self.layout.separator()
        self.entry("choose_member", f"New {kind.title()}", node=index, member=-1)


class TypesMenu(NodeMenu):
    """Choose the type of value that the node works with"""

    bl_idname = "FLOWGRAPH_MT_types"

    def fill(self, shown: editor_state.EditorState, index: int) -> None:
        if shown.graph.nodes[index].op.startswith("pointer/"):
            for type_ in DEFAULTS:
                self.entry("retype", type_, node=index, types=json.dumps(type_))
            return
        for types in edits.variants(shown.draft, index):
            text = ", ".join(dict.fromkeys(types.values()))
            self.entry("retype", text, node=index, types=json.dumps(dict(types)))


def _family(op: Any) -> str:
    return FAMILIES.get(op.name.partition("/")[0], OTHERS)


def _family_menu(label: str) -> type:
    def draw(menu: Any, _context: Any) -> None:
        ops = [op for op in offered() if _family(op) == label]
        flow = menu.layout.column_flow(columns=1 + len(ops) // 24)
        for op in sorted(ops, key=lambda each: title_of(each.name)):
            flow.operator("flowgraph.add_node", text=title_of(op.name)).operation = op.name

    name = f"FLOWGRAPH_MT_add_{label.lower()}"
    texts = {"bl_label": label, "bl_description": f"Add a node of the {label} family"}
    return type(name, (bpy.types.Menu,), {"bl_idname": name, **texts, "draw": draw})


FAMILY_MENUS = list(map(_family_menu, (*FAMILIES.values(), OTHERS)))


def add_menu(menu: Any, context: Any) -> None:
    if (
        editor_state.opened.current
        and editor_state.opened.current.is_editable
        and views.is_editor(context.space_data)
    ):
        menu.layout.operator_context = "INVOKE_REGION_WIN"
        for each in FAMILY_MENUS:
            menu.layout.menu(each.__name__)


CLASSES = (
    *(AddNode, BringNode, Unlink, Point, TakeValue, ChooseMember, Retype),
    *(PropertiesMenu, MembersMenu, TypesMenu, *FAMILY_MENUS),
)
