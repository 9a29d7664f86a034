"""Gives the example's meshes their behaviours, as the tutorial in docs/configurator.md does."""

from typing import Any

import bpy

GLOW = (0.09, 0.07, 0.04)
operators: Any = bpy.ops
context: Any = bpy.context


def select(*names: str) -> Any:
    """Select some objects, and return the last, which is made active."""
    context.view_layer.update()
    for each in context.scene.objects:
        each.select_set(each.name in names)
    context.view_layer.objects.active = context.scene.objects[names[-1]]
    return context.view_layer.objects.active


def add(kind: str, *names: str, **options: object) -> Any:
    owner = select(*names)
    operators.flowgraph.add_behaviour(kind=kind, **options)
    return owner.flowgraph_behaviours[-1]


def copy_to(*names: str) -> None:
    select(*names, context.view_layer.objects.active.name)
    operators.flowgraph.copy_behaviour()


def add_all() -> None:
    add("SET_COLOUR", "Seat", "Back", "Teal")
    copy_to("Ochre", "Brick", "Chalk")
    for cover in ("Weave", "Leather"):
        add("SWITCH_MATERIAL", "Seat", "Back", cover)
    add("SHOW_ONE", "Arms Oak", "Arms Steel", "Arms Button")
    add("GLOW", "Seat", colour=GLOW)
    copy_to(*(each.name for each in context.scene.objects["Chair"].children))
    add("EXPLODE", "Chair", "Explode Button")
    spin = add("SPIN", "Chair")
    spin.field("Pause on Hover").value = True
