"""The library of ready-made behaviours, and Add Behaviour, which gives the active object one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bpy.props import EnumProperty, FloatVectorProperty
from bpy.types import Context, Object, Operator

from ...core.values import Vector
from ..nodes import precision
from ..nodes.behaviours import add_behaviour, can_edit
from ..nodes.following import show_tree
from ..nodes.tree_data import TreeData
from ..nodes.typed_api import Status, active_object, given, selected_objects
from . import recipes, starters
from .recipes import FindRecipe, Recipe, Selection, UnfitSelectionError
from .surfaces import surfaces_of
from .tree_builder import TreeBuilder, numbered
from .tree_operator import refuse

CLICK, HOVER, START, NEAR = "On Click", "On Hover", "On Start", "When the Camera Is Near"
ALWAYS = "Always"


class ReadyMade(NamedTuple):
    """One behaviour of the library."""

    trigger: str
    title: str
    tree_name: str
    help: str
    build: Callable[..., None]
    """Takes a TreeBuilder, and the recipe's `shape`."""
    find_recipe: FindRecipe = recipes.plain

    @property
    def label(self) -> str:
        return self.title if self.trigger == ALWAYS else f"{self.trigger}, {self.title}"

    def make_tree(self, recipe: Recipe) -> TreeData:
        builder = TreeBuilder(self.tree_name)
        self.build(builder, **recipe.shape)
        builder.finish()
        return builder.tree


LIBRARY = {
    "PLAY": ReadyMade(
        CLICK,
        "Play Action",
        "Play Action",
        "Play the object's Action from its start",
        starters.play,
        recipes.play,
    ),
    "SWING": ReadyMade(
        CLICK,
        "Play Action Back and Forth",
        "Back and Forth",
        "Play the object's Action, and backwards next time",
        starters.swing,
        recipes.play,
    ),
    "TOGGLE": ReadyMade(
        CLICK,
        "Toggle Visibility",
        "Toggle Visibility",
        "Show or hide the other selected objects, or else this one",
        starters.toggle,
        recipes.toggle,
    ),
    "MOVE_TO": ReadyMade(
        CLICK,
        "Move To",
        "Move To",
        "Move the object to where the other selected object is",
        starters.move_to,
        recipes.move_to,
    ),
    "PUSH": ReadyMade(
        CLICK,
        "Push",
        "Push",
        "Push the object's rigid body away, at the point that is clicked",
        starters.push,
        recipes.push,
    ),
    "SET_COLOUR": ReadyMade(
        CLICK,
        "Set Colour",
        "Set Colour",
        "Give the other selected objects this one's colour, or else this one a new colour",
        starters.set_colour,
        recipes.set_colour,
    ),
    "SWITCH_MATERIAL": ReadyMade(
        CLICK,
        "Switch Material",
        "Switch Material",
        "Give the other selected objects this one's material",
        starters.switch_material,
        recipes.switch_material,
    ),
    "SWITCH_VARIANT": ReadyMade(
        CLICK,
        "Switch Variant",
        "Switch Variant",
        "Show the next glTF material variant, or the one that this object is named after",
        starters.switch_variant,
        recipes.switch_variant,
    ),
    "SHOW_ONE": ReadyMade(
        CLICK,
        "Show One of Many",
        "Show One of Many",
        "Show the next of the other selected objects, or else of this one's children",
        starters.show_one,
        recipes.show_one,
    ),
    "EXPLODE": ReadyMade(
        CLICK,
        "Explode",
        "Explode",
        "Spread a collection or this object's children apart, and put them back next time",
        starters.explode,
        recipes.explode,
    ),
    "COLOUR": ReadyMade(
        HOVER,
        "Change Colour",
        "Hover Colour",
        "Give the object another colour while it is hovered",
        starters.tint,
        recipes.tint,
    ),
    "GLOW": ReadyMade(
        HOVER,
        "Light Up",
        "Hover Glow",
        "Make the object glow, and turn on lights that are selected or its children",
        partial(starters.tint, is_glow=True),
        recipes.glow,
    ),
    "GROW": ReadyMade(
        HOVER,
        "Grow",
        "Grow on Hover",
        "Make the object a little larger while it is hovered",
        starters.grow,
    ),
    "PLAY_ON_START": ReadyMade(
        START,
        "Play Action",
        "Play on Start",
        "Play the object's Action once, at the start",
        starters.play_on_start,
        recipes.play,
    ),
    "LOOP": ReadyMade(
        START,
        "Loop Action",
        "Play in a Loop",
        "Play the object's Action again and again",
        starters.loop,
        recipes.play,
    ),
    "HIDE": ReadyMade(
        START,
        "Hide",
        "Hide on Start",
        "Hide the other selected objects, or else this one, until something shows them",
        starters.hide,
        recipes.hide,
    ),
    "NEAR_SHOW": ReadyMade(
        NEAR,
        "Show",
        "Show When Near",
        "Show the other selected objects, or else this one, only while the camera is near",
        starters.show_when_near,
        recipes.show_when_near,
    ),
    "NEAR_PLAY": ReadyMade(
        NEAR,
        "Play Action",
        "Play When Near",
        "Play the object's Action as the camera comes near, and backwards as it leaves",
        starters.play_when_near,
        recipes.play_when_near,
    ),
    "SPIN": ReadyMade(
        ALWAYS,
        "Spin",
        "Spin",
        "Keep the object turning about its Z axis, as on a turntable. It can pause on hover",
        starters.spin,
    ),
    "FACE_CAMERA": ReadyMade(
        ALWAYS,
        "Face the Camera",
        "Face the Camera",
        "Keep the object turned towards the viewer, as a label",
        starters.face_camera,
        recipes.face_camera,
    ),
}
"""By the `kind` that scripts give."""


def add_ready_made(
    operator: Operator, context: Context, kind: str, owner: Object, colour: Vector = starters.ORANGE
) -> Status:
    """Give an object a behaviour. If it is selected or active, the other selected are targets."""
    entry, selected = LIBRARY[kind], selected_objects(context)
    is_chosen = owner in selected or owner == active_object(context)
    others = [each for each in selected if each != owner and is_chosen]
    if not can_edit(owner):
        why = "is linked. Make an editable library override of it first"
        return refuse(operator, f"{owner.name} {why}")
    if entry.trigger in (CLICK, HOVER) and not any(surfaces_of(owner)):
        return refuse(operator, f"{owner.name} has no surface to click or hover")
    try:
        recipe = entry.find_recipe(Selection(owner, others, colour))
    except UnfitSelectionError as unfit:
        return refuse(operator, str(unfit))
    behaviour = add_behaviour(owner, entry.make_tree(recipe))
    for label, values in recipe.fields.items():
        for number, value in enumerate(values):
            behaviour.field(numbered(label, number)).value = value
    show_tree(context, behaviour.tree)
    return {"FINISHED"}


class AddBehaviour(Operator):
    """Give the active object a ready-made behaviour, with nodes that can be edited"""

    bl_idname, bl_label = "flowgraph.add_behaviour", "Add Behaviour"
    bl_options = {"UNDO"}  # noqa: RUF012

    kind: EnumProperty(
        name="Behaviour",
        description="What the object is to do",
        items=[(kind, each.label, each.help) for kind, each in LIBRARY.items()],
    )
    colour: FloatVectorProperty(
        name="Colour",
        description="The colour that it changes to",
        subtype="COLOR",
        min=0,
        max=1,
        default=starters.ORANGE[:3],
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an object first")
        return active_object(context) is not None

    @classmethod
    def description(cls, _context: Context | None, properties: "AddBehaviour") -> str:  # type: ignore[override]
        return LIBRARY[properties.kind].help

    def execute(self, context: Context) -> Status:
        colour = (*map(precision.as_typed, self.colour), 1.0)
        return add_ready_made(self, context, self.kind, given(active_object(context)), colour)
