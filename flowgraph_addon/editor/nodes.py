"""A node class for each operation, with fields for its settings."""

import textwrap
from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ...core.custom_operations import RESERVED
from ...core.diagnostics import printable
from ...core.formats import FORMATS
from ...core.formats.gltf.editing import edits
from ...core.formats.gltf.editing.choices import title
from ...core.ops import REGISTRY
from ...core.runtime.operation import Setting, title_of
from ...core.view.names import owner_of
from ...core.view.socket_subtypes import ROTATION, SPATIAL, subtype_of
from ..playback import debugging
from ..playback.views import TREE_TYPE
from ..ui.widgets import dot
from . import editor_state, targets
from .editor_state import EditorState
from .sockets import OTHER

KINDS = [
    ("object", "Object", "An object, or a bone of one", "OBJECT_DATA", 0),
    ("material", "Material", "A material, on all the objects that have it", "MATERIAL", 1),
    ("light", "Light", "A light's data, such as its colour", "LIGHT", 2),
    ("camera", "Camera", "A camera's data, such as its field of view", "CAMERA_DATA", 3),
    ("action", "Action", "An Action, which glTF calls an animation", "ACTION", 4),
    (
        "raw",
        "Raw Pointer",
        "A JSON pointer, which may have [index] or {reference} parameters",
        "CONSOLE",
        5,
    ),
]
GUEST = "guest"
"""The one class of the nodes of all formats that are only shown."""
SHOWN_FAMILIES = {each.operation_family for each in FORMATS}
CHOSEN = ("variable", "variables", "event", "nodeIndex", "type")
"""The settings that come from a menu or a picker."""
ABOUT = {
    "cases": "The whole numbers that get a socket each, such as 0, 1, 5",
    "initialIndex": "What the index output gives before the loop has run",
    "inputFlows": "How many flows to wait for",
    "isLoop": "Begin again once every output has fired",
    "isRandom": "Fire the outputs in a random order",
    "message": "The text to log. A name in braces, such as {score}, becomes an input",
    "order": "The order of the turns about the axes, such as yxz",
    "pointer": "The property as a JSON pointer, such as /nodes/[index]/translation",
    "severity": "A number by which the log can be filtered",
    "useSlerp": "Blend the value as a rotation, along the shortest arc",
}
"""The tooltips of the other settings."""


def _picker(name: str) -> Any:
    def update(node: Any, _context: Any) -> None:
        targets.retarget(node, getattr(node, name))

    return PointerProperty(
        type=getattr(bpy.types, name.title()),
        name=name.title(),
        description=f"The {name} that the node is about",
        update=update,
    )


class TreeNode(bpy.types.Node):
    op: str

    index: IntProperty(description="The graph's node that it shows", default=-1)
    is_copy: BoolProperty(description="Whether the graph has yet to get a node for it")
    saved: StringProperty(description="The desk, and the node's JSON, for a copy to start from")
    kind: EnumProperty(
        name="Kind", description="What the property belongs to", items=KINDS, options=set()
    )
    object: _picker("object")
    material: _picker("material")
    light: _picker("light")
    camera: _picker("camera")
    action: _picker("action")
    bone: StringProperty(
        name="Bone",
        description="A bone to use instead of the whole armature",
        update=lambda node, _: targets.retarget(node, node.object),
    )

    @classmethod
    def poll(cls, tree: Any) -> bool:
        return bool(tree.bl_idname == TREE_TYPE)

    def copy(self, _original: Any) -> None:
        self.is_copy = True

    @property
    def is_current(self) -> bool:
        """False until the tree has caught up with an undo or a turn of the page."""
        shown = editor_state.opened.current
        tree: Any = self.id_data
        if shown is None or tree.desk != shown.identity or self.index not in shown.sheet.boxes:
            return False
        return self.bl_idname == node_type(shown.graph.nodes[self.index]) and not self.is_copy

    @property
    def is_reached(self) -> bool:
        shown = editor_state.opened.current
        return shown is None or shown.reached is None or self.index in shown.reached

    def draw_label(self) -> str:
        shown = editor_state.opened.current
        if shown is None or not self.is_current:
            return ""
        last = shown.last if shown.graph.nodes[self.index].has_flows else None
        hits = f"   \N{MULTIPLICATION SIGN}{last.hits[self.index]:,}" if last else ""
        return printable(shown.names.label(self.index)) + hits

    def draw_buttons(self, context: Any, layout: Any) -> None:
        shown = editor_state.opened.current
        if shown is None or not self.is_current:
            return
        card, read = shown.sheet.boxes[self.index], shown.graph.nodes[self.index]
        column = layout.column(align=True)
        column.context_pointer_set("node", self)
        if card.rows:
            row = column.row(align=True)
            if read.has_flows:
                breakpoint_button(row, shown, self.index)
            if shown.live or read.source or not (read.supported and REGISTRY[read.op].settings):
                row = row.row()
                row.active = self.is_reached
                row.label(
                    text=printable(shown.names.subject(self.index, shown.read)), translate=False
                )
            else:
                self._draw_first_setting(context, shown, column, row)
        if card.left_out:
            column.label(text=f"{card.left_out:,} more sockets")
        said = shown.draft.fault(self.index) or targets.state.refusals.get(self.index, "")
        for place, line in enumerate(textwrap.wrap(printable(said), 25, max_lines=5)):
            column.label(text=line, icon="BLANK1" if place else "ERROR", translate=False)

    def draw_settings(self, layout: Any, shown: EditorState) -> None:
        """All that is not chosen on the node itself."""
        read = shown.graph.nodes[self.index]
        layout.context_pointer_set("node", self)
        if not shown.is_editable:
            return
        for name in REGISTRY[read.op].settings if read.supported else ():
            if name not in CHOSEN:
                layout.prop(self, f"setting_{name}")
        if len(edits.variants(shown.draft, self.index)) > 1 or "type" in read.config:
            layout.menu("FLOWGRAPH_MT_types", text="Type")

    def _draw_first_setting(self, context: Any, shown: EditorState, column: Any, row: Any) -> None:
        read = shown.graph.nodes[self.index]
        name = next(each for each in REGISTRY[read.op].settings if each != "severity")
        if name in ("pointer", "nodeIndex"):
            self._draw_target(context, shown, column, row)
        elif name in CHOSEN:
            subject = printable(shown.names.subject(self.index))
            row.menu("FLOWGRAPH_MT_members", text=subject or "Choose", translate=False)
        else:
            row.prop(self, f"setting_{name}", text="" if name in ("message", "order") else None)

    def _draw_target(self, context: Any, shown: EditorState, column: Any, row: Any) -> None:
        read = shown.graph.nodes[self.index]
        has_pointer, pointer = read.op.startswith("pointer/"), targets.pointer_in(read) or ""
        if has_pointer:
            row.prop(self, "kind", text="", icon_only=True)
        if self.kind == "raw":
            row.prop(self, "setting_pointer", text="")
            column.menu("FLOWGRAPH_MT_types", text=read.config.get("type", "Type"))
            return
        block = getattr(self, self.kind)
        row = row.row(align=True)
        row.alert = not block or (self.kind == "object" and not block.users_collection)
        row.prop(self, self.kind, text="")
        if self.kind == "object" and block and block.type == "ARMATURE":
            column.prop_search(self, "bone", block.data, "bones", text="")
        if has_pointer and block:
            row = column.row(align=True)
            row.menu("FLOWGRAPH_MT_properties", text=title(pointer.removeprefix(owner_of(pointer))))
            if "value" in read.inputs and pointer in shown.draft.scene.stored:
                row.operator("flowgraph.take_value", text="", icon="EYEDROPPER").node = self.index
            if subtype_of(read, "value") in (ROTATION, SPATIAL):
                column.label(text="glTF axes: Y is up")


def breakpoint_button(layout: Any, shown: EditorState, node: int, text: str = "") -> None:
    is_set = any(each.node == node for each in debugging.stops_in(shown.uid, shown.graph_index))
    dot(layout, "flowgraph.toggle_breakpoint", is_set, text).node = node


def node_type(node: Any) -> str:
    return class_name(GUEST if node.source else node.op if node.supported else OTHER)


def class_name(op: str) -> str:
    return f"FlowgraphNode_{op.replace('/', '_')}"


def _setting(name: str, setting: Setting) -> Any:
    """A field that shows the graph's own JSON, and writes to it."""
    default = setting.default
    kind: Callable[..., Any] = StringProperty
    if type(default) in (bool, int) or name == "useSlerp":
        kind = IntProperty if type(default) is int else BoolProperty
    zero = {IntProperty: 0, BoolProperty: False}.get(kind, "")

    def get(node: Any) -> Any:
        source = (
            editor_state.opened.current.draft.nodes[node.index]
            if editor_state.opened.current and node.is_current
            else None
        )
        items = (source or {}).get("configuration", {}).get(name, {}).get("value", [])
        if kind is StringProperty:
            return (
                ", ".join(map(str, items)) if items else default if isinstance(default, str) else ""
            )
        return items[0] if items and type(items[0]) is type(zero) else zero

    def put(node: Any, value: Any) -> None:
        if editor_state.opened.current and node.is_current and value != get(node):
            with targets.noting_refusal(node), editor_state.opened.current.editing() as draft:
                if name == "pointer":
                    targets.point(editor_state.opened.current, node.index, value)
                else:
                    edits.configure(draft, node.index, **{name: _items(name, value)})

    return kind(
        name=title_of(f"flow/{name}"),
        description=ABOUT.get(name, ""),
        get=get,
        set=put,
        options=set(),
    )


def _items(name: str, value: Any) -> Any:
    if name != "cases":
        return value
    try:
        return [int(each) for each in value.replace(",", " ").split()]
    except ValueError:
        raise ValueError("the cases are whole numbers, such as 0, 1, 5") from None


def node_class(op: str, description: str, settings: Any) -> type:
    fields = {f"setting_{n}": _setting(n, each) for n, each in settings.items() if n not in CHOSEN}
    members = {"bl_idname": class_name(op), "bl_label": title_of(op), "bl_description": description}
    return type(class_name(op), (TreeNode,), {**members, "op": op, "__annotations__": fields})


BUILT_IN = [
    op for op in REGISTRY.values() if op.name.partition("/")[0] in RESERVED - SHOWN_FAMILIES
]
CLASSES = (
    *(node_class(op.name, op.description, op.settings) for op in BUILT_IN),
    node_class(GUEST, "A node of a graph that is edited in another program.", {}),
    node_class(OTHER, "An operation that Flowgraph does not know. It does nothing.", {}),
)
