"""Draws the field for a constant, in a node or in a panel."""

from bpy.types import UILayout

from ...core.authoring.conversions import type_label
from ...core.authoring.model import COLLECTION, MATERIAL, OBJECT
from ...core.diagnostics import printable
from ...core.values import REF
from . import precision
from .fields import NUMBERS, ValueFields
from .socket_types import style_of
from .targets import is_deleted

COMPONENTS = ("vector2", "vector", "vector4", "rotation")
"""The fields that take a row for each component."""
LABELLED_INSIDE = ("boolean", "integer", "number", "angle")
WITH_UNITS = {
    ("number", "Duration"): "seconds",
    ("vector", "Location"): "lengths",
    ("vector", "Offset"): "lengths",
}
"""By a field and its label, the property that shows it with a unit."""


def field_of(fields: ValueFields) -> str:
    """Return the name of the property that shows a constant."""
    if fields.value_type in NUMBERS and not precision.is_finite(fields.exact):
        return "text"
    return fields.target_kind or style_of(fields.value_type).field


def _with_unit(fields: ValueFields, label: str) -> str:
    """Return what `field_of` does, or its twin with a unit, which an override cannot change."""
    field = field_of(fields)
    return field if fields.id_data.override_library else WITH_UNITS.get((field, label), field)


def row_count(fields: ValueFields) -> int:
    """Return how many rows a constant takes in a node."""
    field = field_of(fields)
    if field in COMPONENTS:
        return 1 + len(getattr(fields, field))
    has_bone = field == OBJECT and getattr(fields.block, "type", "") == "ARMATURE"
    return 1 + has_bone + (fields.value_type == REF)


def lost_target(fields: ValueFields) -> str:
    """Return the name of the chosen data-block if it has been deleted, or an empty string."""
    if not fields.target_kind:
        return ""
    if (block := fields.block) is None:
        return str(fields.picked_name)
    return block.name if is_deleted(block) else ""


def draw_in_node(layout: UILayout, fields: ValueFields, label: str) -> None:
    """Draw a constant as Blender's own sockets do."""
    field = field_of(fields)
    if field in LABELLED_INSIDE:
        layout.prop(fields, _with_unit(fields, label), text=label, translate=False)
    elif field in COMPONENTS:
        column = layout.column(align=True)
        column.label(text=label, translate=False)
        column.prop(fields, _with_unit(fields, label), text="")
    elif fields.target_kind and label == type_label(fields.value_type):
        draw_bare(layout, fields)
    elif fields.value_type == REF:
        column = layout.column(align=True)
        column.label(text=label, translate=False)
        draw_bare(column, fields)
    else:
        split = layout.split(factor=0.36)
        split.label(text=label, translate=False)
        draw_bare(split, fields)


def draw_in_panel(layout: UILayout, fields: ValueFields, label: str) -> None:
    """Draw a constant as the inputs of a modifier are drawn."""
    split = layout.split(factor=0.4)
    split.use_property_split = False
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=printable(label), translate=False)
    if fields.target_kind or fields.value_type == REF:
        draw_bare(split, fields)
    else:
        split.column(align=True).prop(fields, _with_unit(fields, label), text="")


def draw_bare(layout: UILayout, fields: ValueFields, hint: str = "") -> None:
    """Draw a constant without a label. `hint` shows in a picker while it is empty."""
    column, field = layout.column(align=True), field_of(fields)
    if not (fields.target_kind or fields.value_type == REF):
        column.prop(fields, field, text="")
        return
    row = column.row(align=True)
    if fields.value_type == REF:
        row.prop(fields, "ref_kind", text="", icon_only=True)
    lost = lost_target(fields)
    row.alert = bool(lost)
    empty = {OBJECT: "Self", COLLECTION: "Children", MATERIAL: "Own Material"}.get(
        fields.value_type, hint
    )
    row.prop(fields, field, text="", placeholder=printable(lost) or empty, translate=False)
    block = fields.block
    if lost and block is None:
        row.prop(fields, "forget", text="", icon="X")
    if field == OBJECT and getattr(block, "type", "") == "ARMATURE":
        column.prop_search(fields, "bone", fields.object.data, "bones", text="", icon="BONE_DATA")
