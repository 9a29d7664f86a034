"""New Graph, and small behaviours that start from the active object."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatVectorProperty

from ...core.diagnostics import printable
from ...core.formats.gltf.editing import starters
from ...core.formats.gltf.editing.draft import Draft
from ...core.formats.gltf.properties import FLAGS
from ...core.scene.model import VISIBLE
from ...core.view.outline import MAIN, Page
from ...core.view.page_layout import lay_out
from ..bindings.shader_sockets import ShaderSockets
from ..io import attaching
from ..io.stored import assets_in
from ..ui.settings import chosen_asset
from . import targets
from .editor_state import EditorState
from .navigation import open_editor

KINDS = [
    ("PLAY", "On Click, Play Action", "Play the object's Action from its start"),
    (
        "SWING",
        "On Click, Play Action Back and Forth",
        "Play the object's Action, and backwards next time",
    ),
    (
        "TOGGLE",
        "On Click, Toggle Visibility",
        "Show or hide the other selected objects, or else this one",
    ),
    (
        "COLOUR",
        "On Hover, Change Colour",
        "Give the object's material another colour while it is hovered",
    ),
    (
        "GLOW",
        "On Hover, Light Up",
        "Make the material glow, and turn on lights that are selected or its children",
    ),
]


class NewGraph(bpy.types.Operator):
    """Give this scene an empty behaviour graph, and open the editor"""

    bl_idname, bl_label = "flowgraph.new_graph", "New Graph"
    bl_options = {"UNDO"}  # noqa: RUF012

    def execute(self, context: Any) -> Any:
        open_editor(self, context, attaching.new_graph(context.scene).session_uid)
        return {"FINISHED"}


class AddBehaviour(bpy.types.Operator):
    """Add nodes that give the active object a behaviour"""

    bl_idname, bl_label = "flowgraph.add_behaviour", "Add Behaviour"
    bl_options = {"UNDO"}  # noqa: RUF012

    kind: EnumProperty(name="Behaviour", description="What the object is to do", items=KINDS)
    colour: FloatVectorProperty(
        name="Colour",
        description="The colour while it is hovered",
        subtype="COLOR",
        min=0,
        max=1,
        default=(1.0, 0.6, 0.1),
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select an object first")
        return context.view_layer.objects.active is not None

    def execute(self, context: Any) -> Any:
        active = context.view_layer.objects.active
        others = [each for each in context.view_layer.objects.selected if each != active]
        if why := self._obstacle(active, others):
            self.report({"ERROR"}, printable(why))
            return {"CANCELLED"}
        assets = [chosen_asset(context), *(each.flowgraph for each in assets_in(context.scene))]
        own = (each.id_data for each in assets if each and each.is_editable)
        collection = next(own, None) or attaching.new_graph(context.scene)
        if (shown := open_editor(self, context, collection.session_uid)) is None:
            return {"CANCELLED"}
        shown.turn_to(Page(MAIN, len(shown.outline.parts(MAIN)) - 1))
        first = len(shown.draft.nodes)
        try:
            with shown.editing() as draft:
                self._add(shown, draft, active, others)
        except ValueError as why:
            self.report({"WARNING"}, printable(f"Not all was added: {why}"))
        _place(shown, list(range(first, len(shown.draft.nodes))))
        return {"FINISHED"}

    def _obstacle(self, active: Any, others: list[Any]) -> str:
        if not any(
            each.type in ("MESH", "CURVE", "FONT", "SURFACE")
            for each in (active, *active.children_recursive)
        ):
            return f"{active.name} has no surface to click or hover"
        if self.kind in ("PLAY", "SWING") and not _action([active, *others]):
            return f"{active.name} has no Action. Give it keyframes first"
        if self.kind in ("COLOUR", "GLOW") and not hasattr(active.data, "materials"):
            return f"{active.name} cannot have a material"
        return ""

    def _add(self, shown: EditorState, draft: Draft, active: Any, others: list[Any]) -> None:
        node = targets.node_for(shown, active)
        if self.kind in ("PLAY", "SWING"):
            make = starters.play_on_click if self.kind == "PLAY" else starters.play_back_and_forth
            make(draft, node, targets.enlist(shown, _action([*others, active])))
        elif self.kind == "TOGGLE":
            targets.provide(shown, f"/nodes/{node}/extensions/{FLAGS[VISIBLE]}/{VISIBLE}")
            for each in others or [active]:
                starters.toggle_on_click(draft, node, targets.node_for(shown, each))
        else:
            starters.change_on_hover(draft, node, self._changes(shown, active, others))

    def _changes(
        self, shown: EditorState, active: Any, others: list[Any]
    ) -> dict[str, starters.Change]:
        if active.active_material is None:
            active.active_material = _grey_material(active.name)
        material = active.active_material
        if sum(material.name in each.material_slots for each in bpy.data.objects) > 1:
            self.report(
                {"WARNING"}, printable(f"Other objects share {material.name}, and change with it")
            )
        path = "emissiveFactor" if self.kind == "GLOW" else "pbrMetallicRoughness/baseColorFactor"
        pointer = f"{targets.enlist(shown, material)}/{path}"
        targets.provide(shown, pointer)
        off = targets.present_value(shown, pointer)
        changes = {pointer: starters.Change((*(round(c, 6) for c in self.colour), *off[3:]), off)}
        lights = [each for each in (*others, *active.children_recursive) if each.type == "LIGHT"]
        for light in lights if self.kind == "GLOW" else ():
            pointer = f"{targets.enlist(shown, light.data)}/intensity"
            changes[pointer] = starters.Change(
                targets.present_value(shown, pointer), 0.0, starts_off=True
            )
        return changes


def _grey_material(name: str) -> Any:
    """A glow would hardly show on Blender's usual white."""
    material: Any = bpy.data.materials.new(name)
    if material.node_tree is None:  # Before Blender 5.
        material.use_nodes = True
    material.diffuse_color = grey = (0.1, 0.1, 0.1, 1.0)
    ShaderSockets(material, None).principled("Base Color").set(grey)
    return material


def _action(objects: list[Any]) -> Any:
    """That of the first of some objects, or of its shape keys, that has one."""
    holders = (h for each in objects for h in (each, getattr(each.data, "shape_keys", None)))
    for data in filter(None, (each and each.animation_data for each in holders)):
        strips = (strip.action for track in data.nla_tracks for strip in track.strips)
        if action := data.action or next(strips, None):
            return action
    return None


def _place(shown: EditorState, nodes: list[int]) -> None:
    """Below what the page has."""
    graph, outline = shown.graph, shown.outline
    handlers = [each for each in nodes if graph.nodes[each].is_handler]
    order = [node for each in handlers for part in outline.parts(each) for node in part]
    cards = lay_out(graph, shown.names, list(dict.fromkeys([*order, *nodes]))).boxes
    top = max((card.y + card.height + 60 for card in shown.sheet.boxes.values()), default=0)
    shown.keep(shown.stored, placed={i: (card.x, card.y + top) for i, card in cards.items()})
    shown.focus = next(iter(handlers), None)


def object_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator_menu_enum("flowgraph.add_behaviour", "kind", icon="NODETREE")


CLASSES = (NewGraph, AddBehaviour)
