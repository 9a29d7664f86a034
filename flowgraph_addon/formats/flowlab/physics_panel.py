"""The physics of a Flowlab type and of the level, as properties and panels.

The properties keep nothing themselves. They read and write the stored level.
"""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty
from bpy.types import Collection, Context, Object, PropertyGroup, Scene

from ....core.diagnostics import printable
from ....core.formats.flowlab.physics_settings import (
    CHOICES,
    FORWARD,
    RANGES,
    BodySettings,
    LevelSettings,
    stored_key,
)
from ...nodes.typed_api import active_object, given
from ...playback import viewport
from ...ui.panels import SidebarPanel
from . import levels
from .level_collections import LEVEL, PHYSICS_PROPERTY, ROLE_PROPERTY

BODY_LABELS = {
    "movable": ("Movable", "Let forces and contacts move it. Position moves any object"),
    "affected_by_gravity": ("Affected by Gravity", "Let it fall"),
    "solid": ("Solid", "Block other solid objects"),
    "collisions": ("Enable Collisions", "Let detectors notice it, although it is not solid"),
    "rotation": ("Enable Rotation", "Let contacts and Spin Motor turn it"),
    "shape": ("Shape", "Its outline, as seen from the front"),
    "forward": ("Forward", "The direction that it faces in while it is not turned"),
    "density": ("Density", "At 50, an object that is one unit wide and high has a mass of 1"),
    "friction": ("Friction", "How much it grips. Of two objects, the lower value counts"),
    "bounce": ("Bounce", "How much it rebounds. Of two objects, the higher value counts"),
}
LEVEL_LABELS = {
    "gravity_x": ("Gravity X", "The pull to the right"),
    "gravity_y": ("Y", "The pull downwards"),
    "drag": ("Drag", "How much the air slows every body"),
    "speed": ("Speed", "How fast the physics runs, in percent"),
}
CHOICE_DESCRIPTIONS = {
    "automatic": "A circle if it is movable, and otherwise a rectangle",
    "rectangle": "The box around the mesh",
    "circle": "A circle that is as high as the mesh",
    "capsule": "A rectangle with cut corners and slippery sides, which does not cling to walls",
    "polygon": "The convex outline of the mesh",
    **{way: f"Forward is {way}, as seen from the front" for way in FORWARD},
}


def _property(
    field: str,
    label: tuple[str, str],
    default: object,
    read: Callable[[Any], BodySettings | LevelSettings],
    write: Callable[[Any, str, object], None],
) -> object:
    """Return the property for a setting. `read` and `write` take the object or the scene."""
    key, options = stored_key(field), CHOICES.get(field)

    def get(group: PropertyGroup) -> object:
        value = getattr(read(group.id_data), field)
        return options.index(value) if options else value

    def set_(group: PropertyGroup, value: Any) -> None:
        if key in RANGES:  # Blender does not clamp what a script gives to a setter.
            value = min(max(value, RANGES[key][0]), RANGES[key][1])
        write(group.id_data, key, options[value] if options else value)

    common: dict[str, Any] = {"name": label[0], "description": label[1], "options": set()}
    common |= {"default": default, "get": get, "set": set_}
    if options:
        items = [(each, each.title(), CHOICE_DESCRIPTIONS[each]) for each in options]
        return EnumProperty(items=items, **common)
    if key in RANGES:
        return _number(key, **common)
    return BoolProperty(**common)


def _number(key: str, **options: Any) -> object:
    return FloatProperty(min=RANGES[key][0], max=RANGES[key][1], precision=1, step=100, **options)


def _body_of(block: Object) -> BodySettings:
    return levels.body_of(given(bpy.context.scene), block)


def _set_body(block: Object, key: str, value: object) -> None:
    levels.change_body(given(bpy.context.scene), block, key, value)


class FlowlabBody(PropertyGroup):
    """`object.flowgraph_body`: the physics of the object's Flowlab type."""

    __annotations__ = {
        field: _property(field, label, getattr(BodySettings(), field), _body_of, _set_body)
        for field, label in BODY_LABELS.items()
    }


class FlowlabLevelPhysics(PropertyGroup):
    """`scene.flowgraph_level`: the physics of the scene's Flowlab level."""

    __annotations__ = {
        field: _property(
            field, label, getattr(LevelSettings(), field), levels.physics_in, levels.change_physics
        )
        for field, label in LEVEL_LABELS.items()
    }


class FlowlabOwnPhysics(PropertyGroup):
    """`collection.flowgraph_level`: the physics of one level, where that is not the game's."""

    __annotations__ = {
        "use_own": BoolProperty(
            name="Own Physics", description="Give this level settings of its own", options=set()
        ),
        **{
            field: _number(
                stored_key(field), name=name, description=about, default=default, options=set()
            )
            for (field, (name, about)), default in zip(
                LEVEL_LABELS.items(), LevelSettings(), strict=True
            )
        },
    }


class FlowlabBodyPanel(SidebarPanel):
    """The physics of the active object's type."""

    bl_idname, bl_label = "FLOWGRAPH_PT_flowlab_body", "Body"
    bl_parent_id = "FLOWGRAPH_PT_flowlab"

    @classmethod
    def poll(cls, context: Context) -> bool:
        active, scene = active_object(context), given(context.scene)
        return bool(active and levels.level_in(scene) and levels.playing_type(scene, active))

    def draw(self, context: Context) -> None:
        active, scene = given(active_object(context)), given(context.scene)
        body, column = levels.body_of(scene, active), self.layout.column()
        column.enabled = viewport.state.play is None
        name = printable(levels.playing_type(scene, active))
        column.label(text=f"For every {name}", translate=False)
        has_effect = {
            **dict.fromkeys(("affected_by_gravity", "density"), body.movable),
            **dict.fromkeys(("friction", "bounce"), body.solid),
            "collisions": not body.solid,
            "rotation": body.movable and body.solid,
        }
        for field in BODY_LABELS:
            row = column.row()
            row.active = has_effect.get(field, True)
            row.prop(active.path_resolve("flowgraph_body"), field)
        column.prop(active, "flowgraph_reset")


class FlowlabLevelPanel(SidebarPanel):
    """The level's gravity, drag and speed."""

    bl_idname, bl_label = "FLOWGRAPH_PT_flowlab_level", "Level Physics"
    bl_parent_id = "FLOWGRAPH_PT_flowlab"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return levels.level_in(given(context.scene)) is not None

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        column.enabled = viewport.state.play is None
        shown, active = given(context.scene).path_resolve("flowgraph_level"), context.collection
        if active and getattr(active, ROLE_PROPERTY) == LEVEL:
            own = getattr(active, PHYSICS_PROPERTY)
            column.prop(own, "use_own", text=printable(f"Only for {active.name}"), translate=False)
            shown = own if own.use_own else shown
        for field in LEVEL_LABELS:
            column.prop(shown, field)


def properties() -> list[tuple[type, str, object]]:
    """Return the owner, name and definition of each property that the panels show."""
    body = PointerProperty(type=FlowlabBody, description="The physics of its Flowlab type")
    level = PointerProperty(type=FlowlabLevelPhysics, description="Its Flowlab level's physics")
    own = PointerProperty(type=FlowlabOwnPhysics, description="Its physics, as a Flowlab level")
    return [
        (Object, "flowgraph_body", body),
        (Scene, "flowgraph_level", level),
        (Collection, PHYSICS_PROPERTY, own),
    ]


CLASSES = (FlowlabBody, FlowlabLevelPhysics, FlowlabOwnPhysics, FlowlabBodyPanel, FlowlabLevelPanel)
