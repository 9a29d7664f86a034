"""Draws the Behaviours list, as Blender draws modifiers."""

import bpy
from bpy.types import Context, Object, UILayout

from ...core.diagnostics import printable
from .behaviours import Behaviour, Holder, active_behaviour, behaviours_of, can_edit
from .field_drawing import draw_in_panel
from .tree_data import TreeData
from .typed_api import Icon, button


def draw_behaviours(layout: UILayout, context: Context, holder: Holder) -> None:
    """Draw the behaviours of an object or a scene, with the button that adds one."""
    column = layout.column()
    column.use_property_split = False
    column.enabled = can_edit(holder)
    column.context_pointer_set("flowgraph_holder", holder)
    column.menu("FLOWGRAPH_MT_add_behaviour", text="Add Behaviour", icon="ADD")
    active = active_behaviour(holder)
    for position, behaviour in enumerate(behaviours_of(holder)):
        box = column.column(align=True)
        _draw_header(box.box(), behaviour, position, behaviour == active)
        if behaviour.show_expanded:
            _draw_body(box.box(), behaviour)


def _draw_header(layout: UILayout, behaviour: Behaviour, position: int, is_active: bool) -> None:
    row = layout.row(align=True)
    arrow: Icon = "DOWNARROW_HLT" if behaviour.show_expanded else "RIGHTARROW"
    row.prop(behaviour, "show_expanded", text="", icon=arrow, emboss=False)
    button(row, "flowgraph.edit_behaviour", "", "NODETREE", depress=is_active, position=position)
    row.separator()
    row.label(text=printable(behaviour.tree.name) if behaviour.tree else "Empty", translate=False)
    eye: Icon = "HIDE_ON" if behaviour.mute else "HIDE_OFF"
    row.prop(behaviour, "mute", text="", icon=eye, invert_checkbox=True)
    row.context_pointer_set("flowgraph_behaviour", behaviour)
    row.menu("FLOWGRAPH_MT_behaviour", text="", icon="DOWNARROW_HLT")
    button(row, "flowgraph.remove_behaviour", "", "X", emboss=False, position=position)


def _draw_body(layout: UILayout, behaviour: Behaviour) -> None:
    layout.active = not behaviour.mute
    layout.template_ID(behaviour, "tree")
    tree = behaviour.tree
    if isinstance(tree, TreeData) and (tree.is_newer or tree.is_missing):
        row = layout.row()
        row.alert = True
        why = "Needs a newer Flowgraph" if tree.is_newer else "Its library is missing"
        row.label(text=why, icon="ERROR")
    column = layout.column()
    for socket in behaviour.sockets():
        if socket.hide_in_modifier:
            continue
        field = behaviour.inputs.get(socket.identifier)
        is_current = field is not None and field.stored_type == socket.value_type
        row = column.row()
        # A linked object has no field for an input that its tree has gained since.
        row.enabled = is_current
        draw_in_panel(row, field if is_current else socket, socket.name)


class ObjectBehavioursPanel(bpy.types.Panel):
    bl_idname, bl_label = "FLOWGRAPH_PT_object_behaviours", "Behaviours"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "object"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return isinstance(context.object, Object)

    def draw(self, context: Context) -> None:
        assert self.layout and context.object
        draw_behaviours(self.layout, context, context.object)


class SceneBehavioursPanel(bpy.types.Panel):
    bl_idname, bl_label = "FLOWGRAPH_PT_scene_behaviours", "Behaviours"
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "scene"

    def draw(self, context: Context) -> None:
        assert self.layout and context.scene
        draw_behaviours(self.layout, context, context.scene)


CLASSES = (ObjectBehavioursPanel, SceneBehavioursPanel)
