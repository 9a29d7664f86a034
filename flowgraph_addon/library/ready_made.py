"""Add Behaviour, which gives the active object a ready-made tree and fills in its targets."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import bpy
from bpy.props import EnumProperty, FloatVectorProperty
from bpy.types import ID, Action, Context, Object

from ..nodes import precision
from ..nodes.behaviours import add_behaviour, can_edit
from ..nodes.following import show_tree
from ..nodes.typed_api import Status, active_object, selected_objects
from . import starters
from .starters import TreeBuilder
from .surfaces import SURFACES, provide_materials, surfaces_of
from .tree_operator import refuse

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
    ("MOVE_TO", "On Click, Move To", "Move the object to where the other selected object is"),
    (
        "SWITCH_MATERIAL",
        "On Click, Switch Material",
        "Give the other selected objects this one's material",
    ),
    ("COLOUR", "On Hover, Change Colour", "Give the object another colour while it is hovered"),
    (
        "GLOW",
        "On Hover, Light Up",
        "Make the object glow, and turn on lights that are selected or its children",
    ),
    ("SPIN", "Spin", "Keep the object turning about its Z axis, as on a turntable"),
]
TREE_NAMES = {
    "PLAY": "Play Action",
    "SWING": "Back and Forth",
    "TOGGLE": "Toggle Visibility",
    "MOVE_TO": "Move To",
    "SWITCH_MATERIAL": "Switch Material",
    "COLOUR": "Hover Colour",
    "GLOW": "Hover Glow",
    "SPIN": "Spin",
}


class UnfitSelectionError(Exception):
    """The selected objects cannot have the behaviour. The argument says why."""


class Recipe(NamedTuple):
    build: Callable[[TreeBuilder], None]
    blocks: dict[str, Sequence[ID | None]]
    """By label, the values of the inputs that are numbered after it."""


def _action_of(owner: Object) -> Action | None:
    for holder in (owner, getattr(owner.data, "shape_keys", None)):
        if data := holder and holder.animation_data:
            strips = (strip.action for track in data.nla_tracks for strip in track.strips)
            if action := data.action or next(strips, None):
                return action
    return None


def _play(active: Object, others: list[Object], is_swing: bool) -> Recipe:
    choices = (others, [active], active.children_recursive)
    animated = next(filter(None, ([e for e in each if _action_of(e)] for each in choices)), None)
    if animated is None:
        raise UnfitSelectionError(f"{active.name} has no Action. Give it keyframes first")
    targets = [None if each == active else each for each in animated]
    build = partial(starters.play, count=len(animated), is_swing=is_swing)
    # The Action stays empty, which is the target's own, and so is right on a copy too.
    return Recipe(build, {"Target": targets})


def _tint(active: Object, others: list[Object], colour: tuple[float, ...], is_glow: bool) -> Recipe:
    provide_materials(active)
    near = dict.fromkeys((*others, *active.children_recursive)) if is_glow else ()
    lights = [each for each in near if each.type == "LIGHT"]
    build = partial(starters.tint, colour=colour, is_glow=is_glow, lights=len(lights))
    return Recipe(build, {"Light": lights})


def _switch_material(active: Object, others: list[Object]) -> Recipe:
    material = next(filter(None, (each.active_material for each in surfaces_of(active))), None)
    if material is None:
        raise UnfitSelectionError(f"{active.name} has no material to give")
    below = (
        e for top in others for e in ([top] if top.type in SURFACES else top.children_recursive)
    )
    targets = [each for each in dict.fromkeys(below) if each.type in SURFACES and each != active]
    if not targets:
        raise UnfitSelectionError(
            f"Select the objects that get {material.name}, and {active.name} last"
        )
    for each in targets:
        provide_materials(each)
    build = partial(starters.switch_material, count=len(targets))
    return Recipe(build, {"Target": targets, "Material": [material]})


def _recipe(kind: str, active: Object, others: list[Object], colour: tuple[float, ...]) -> Recipe:
    if not can_edit(active):
        raise UnfitSelectionError(
            f"{active.name} is linked. Make an editable library override of it first"
        )
    if kind == "SPIN":
        return Recipe(starters.spin, {})
    if next(surfaces_of(active), None) is None:
        raise UnfitSelectionError(f"{active.name} has no surface to click or hover")
    if kind in ("PLAY", "SWING"):
        return _play(active, others, kind == "SWING")
    if kind in ("COLOUR", "GLOW"):
        return _tint(active, others, colour, kind == "GLOW")
    if kind == "SWITCH_MATERIAL":
        return _switch_material(active, others)
    if kind == "TOGGLE":
        return Recipe(partial(starters.toggle, count=len(others) or 1), {"Target": others})
    if len(others) != 1:
        raise UnfitSelectionError(f"Select one object to move to, and {active.name} last")
    return Recipe(starters.move_to, {"Target": others})


class AddBehaviour(bpy.types.Operator):
    """Give the active object a ready-made behaviour, with nodes that can be edited"""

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
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an object first")
        return active_object(context) is not None

    def execute(self, context: Context) -> Status:
        active = active_object(context)
        assert active is not None
        others = [each for each in selected_objects(context) if each != active]
        colour = (*map(precision.as_typed, self.colour), 1.0)
        try:
            recipe = _recipe(self.kind, active, others, colour)
        except UnfitSelectionError as why:
            return refuse(self, str(why))
        builder = TreeBuilder(TREE_NAMES[self.kind])
        recipe.build(builder)
        builder.finish()
        behaviour = add_behaviour(active, builder.tree)
        for label, blocks in recipe.blocks.items():
            for number, block in enumerate(blocks):
                behaviour.field(starters.numbered(label, number)).value = block
        show_tree(context, builder.tree)
        return {"FINISHED"}
