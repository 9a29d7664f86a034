"""Works out, from the selected objects, how to build a ready-made behaviour and fill its fields."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import bpy
from bpy.types import Collection, Object

from ...core.values import Value, Vector
from ..bindings import fcurves
from ..nodes.behaviours import behaviours_of
from ..nodes.node_data import OperationNode
from ..nodes.typed_api import given
from ..scene_map import coordinates, material_variants
from ..scene_map.dependencies import action_holders, first_material, rigs_of
from .surfaces import provide_materials, surfaces_of

SHOW_OR_HIDE = "artist/showOrHide"


class UnfitSelectionError(Exception):
    """The selected objects cannot have the behaviour. The argument says why."""


class Selection(NamedTuple):
    active: Object
    others: list[Object]
    colour: Vector
    """For a behaviour that needs one."""


class Recipe(NamedTuple):
    shape: Mapping[str, object] = {}
    """The arguments for the function that builds the tree."""
    fields: Mapping[str, Sequence[Value]] = {}
    """By label, the values of the inputs that are numbered after it."""


FindRecipe = Callable[[Selection], Recipe]


def plain(_: Selection) -> Recipe:
    return Recipe()


def _has_action(owner: Object) -> bool:
    return any(user for each in action_holders(owner) for user in fcurves.action_users(each))


def _animated_parts(top: Object) -> list[Object]:
    """Return what has an Action of an object with its rig and skins, or else of its children."""
    skins = (each for each in top.children if top in rigs_of(each))
    character = list(filter(_has_action, [top, *rigs_of(top), *skins]))
    return character or list(filter(_has_action, top.children_recursive))


def play(chosen: Selection) -> Recipe:
    active = chosen.active
    others = [each for top in chosen.others for each in _animated_parts(top)]
    if not (animated := list(dict.fromkeys(others or _animated_parts(active)))):
        lacking = chosen.others[0] if chosen.others else active
        raise UnfitSelectionError(f"{lacking.name} has no Action. Give it keyframes first")
    # The Action stays empty, which is the target's own, and so is right on a copy too.
    targets = [None if each == active else each for each in animated]
    return Recipe({"count": len(targets)}, {"Target": targets})


def _near(recipe: Recipe, each: Object) -> Recipe:
    """Add the distance at which an object about fills the view."""
    size = max((part.dimensions.length for part in surfaces_of(each)), default=1.0)
    return recipe._replace(fields={**recipe.fields, "Distance": [float(f"{3 * size:.1g}")]})


def play_when_near(chosen: Selection) -> Recipe:
    return _near(play(chosen), chosen.active)


def _for_others(chosen: Selection, **shape: object) -> Recipe:
    return Recipe({"count": len(chosen.others) or 1, **shape}, {"Target": chosen.others})


def show_when_near(chosen: Selection) -> Recipe:
    return _near(_for_others(chosen), chosen.active)


def _show_or_hide_nodes(each: Object, mode: str) -> list[OperationNode]:
    """Return the nodes with a mode in those of an object's behaviours that have no target."""
    own = (b for b in behaviours_of(each) if not any(field.block for field in b.inputs))
    nodes = (node for behaviour in own if behaviour.tree for node in behaviour.tree.nodes)
    found = (n for n in nodes if isinstance(n, OperationNode) and n.definition.id == SHOW_OR_HIDE)
    return [node for node in found if node.read_settings()["mode"] == mode]


def toggle(chosen: Selection) -> Recipe:
    """An object that is hidden by a click on it has to take the click that shows it again."""
    hidden = {each for top in chosen.others for each in top.children_recursive}
    for node in () if chosen.others else _show_or_hide_nodes(chosen.active, "HIDE"):
        node.write_settings({"click_through": False})
    return _for_others(chosen, is_click_through=bool(chosen.others) and chosen.active not in hidden)


def hide(chosen: Selection) -> Recipe:
    targets = chosen.others or [chosen.active]
    is_toggled = any(_show_or_hide_nodes(each, "TOGGLE") for each in targets)
    return _for_others(chosen, is_click_through=not is_toggled)


def tint(chosen: Selection) -> Recipe:
    provide_materials(chosen.active)
    return Recipe({"colour": chosen.colour})


def glow(chosen: Selection) -> Recipe:
    near = dict.fromkeys((*chosen.others, *chosen.active.children_recursive))
    lights = [each for each in near if each.type == "LIGHT"]
    return Recipe({**tint(chosen).shape, "lights": len(lights)}, {"Light": lights})


def _painted(chosen: Selection) -> list[Object]:
    """Return the other objects that have surfaces, after giving those materials."""
    targets = [each for each in chosen.others if any(surfaces_of(each))]
    for each in targets:
        provide_materials(each)
    return targets


def set_colour(chosen: Selection) -> Recipe:
    provide_materials(chosen.active)
    if targets := _painted(chosen):
        return Recipe({"count": len(targets), "colour": None}, {"Target": targets})
    return Recipe({"colour": chosen.colour})


def switch_material(chosen: Selection) -> Recipe:
    active = chosen.active
    material = next(filter(None, (each.active_material for each in surfaces_of(active))), None)
    if material is None:
        raise UnfitSelectionError(f"{active.name} has no material to give")
    if not (targets := _painted(chosen)):
        why = f"Select the objects that get {material.name}, and {active.name} last"
        raise UnfitSelectionError(why)
    # An empty field is the object's own material, and so is right on a copy too.
    fixed = [] if material == first_material([active]) else [material]
    return Recipe({"count": len(targets)}, {"Target": targets, "Material": fixed})


def switch_variant(chosen: Selection) -> Recipe:
    """An object that has a variant's name shows that one, and any other goes through them all."""
    names = material_variants.variant_names()
    if not names:
        raise UnfitSelectionError("The file has no glTF material variants")
    return Recipe({}, {"Variant": [chosen.active.name if chosen.active.name in names else ""]})


def move_to(chosen: Selection) -> Recipe:
    if len(chosen.others) != 1:
        raise UnfitSelectionError(f"Select one object to move to, and {chosen.active.name} last")
    return Recipe({}, {"Target": chosen.others})


def push(chosen: Selection) -> Recipe:
    active = chosen.active
    if not any(each.rigid_body for each in (active, *coordinates.ancestors(active))):
        raise UnfitSelectionError(f"Give {active.name} a Rigid Body first, under Physics")
    return Recipe()


def face_camera(chosen: Selection) -> Recipe:
    """Text and planes lie flat in their own axes, and are seen from above."""
    x, y, z = (max(axis) - min(axis) for axis in zip(*chosen.active.bound_box, strict=True))
    is_flat = chosen.active.type == "FONT" or z < 0.1 * min(x, y)
    return Recipe({"front": "Z" if is_flat else "-Y"})


def show_one(chosen: Selection) -> Recipe:
    return Recipe({}, {"Options": [_collection_of_parts(chosen, "Options")]})


def explode(chosen: Selection) -> Recipe:
    return Recipe({}, {"Parts": [_collection_of_parts(chosen, "Parts")]})


def _collection_of_parts(chosen: Selection, word: str) -> Collection | None:
    """Return a collection of the other objects, which may be new, or None for Self's children.

    One object without children stands for the collection that it is in.
    """
    active, others = chosen.active, chosen.others
    if not others and active.children:
        return None
    wanted = {each for top in others or [active] for each in (top, *top.children_recursive)}
    for collection in given(given(bpy.context.scene).collection).children_recursive[::-1]:
        members = set(collection.all_objects)
        if len(members) > 1 and (members == wanted or (len(wanted) == 1 and wanted < members)):
            return collection
    if len(wanted) == 1:
        raise UnfitSelectionError(f"Select the {word.lower()}, and {active.name} last")
    made = bpy.data.collections.new(f"{active.name} {word}")
    given(given(bpy.context.scene).collection).children.link(made)
    for each in others:
        made.objects.link(each)
    return made
