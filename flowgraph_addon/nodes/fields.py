"""The properties that hold one constant, for a socket, a variable or a behaviour's input."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import ID, Context

from ...core.authoring.model import ANGLE, COLOUR, FLOW, OBJECT, ROTATION, Target
from ...core.authoring.terms import TARGET_TYPES
from ...core.values import FLOAT, FLOAT3, FLOAT4, MATRICES, REF, WIDTHS, Value, from_text, to_text
from . import precision
from .edits import is_paused, note_edit
from .socket_types import style_of
from .targets import REMOVED, block_of, target_of

POINTER = "pointer"
REF_KINDS = [
    (OBJECT, "Object", "An object or a bone", "OBJECT_DATA", 0),
    ("material", "Material", "A material", "MATERIAL", 1),
    ("action", "Action", "An Action", "ACTION", 2),
    ("light", "Light", "A light's data", "LIGHT_DATA", 3),
    ("camera", "Camera", "A camera's data", "CAMERA_DATA", 4),
    (POINTER, "Pointer", "A glTF pointer such as /nodes/2, or nothing", "RNA", 5),
]
NUMBERS = {**{each: each for each in WIDTHS}, ANGLE: FLOAT, ROTATION: FLOAT3, COLOUR: FLOAT4}
"""For each type whose constant is made of floats, the plain type with as many."""


def _edited(fields: "ValueFields", _context: Context) -> None:
    note_edit(fields.id_data)


def _number_edited(fields: "ValueFields", _context: Context) -> None:
    if not precision.is_finite(fields.exact):
        fields.exact = ""
    note_edit(fields.id_data)


def _picked(fields: "ValueFields", _context: Context) -> None:
    block = fields.block
    fields.picked_name = block.name if block else ""
    if fields.bone and getattr(block, "type", "") != "ARMATURE" and not is_paused():
        fields.bone = ""
    note_edit(fields.id_data)


def _get_text(fields: "ValueFields") -> str:
    return to_text(fields.value)


def _set_text(fields: "ValueFields", text: str) -> None:
    """Text that is no value of the type leaves the old one, as in Blender's number fields."""
    with suppress(ValueError):
        fields.value = from_text(NUMBERS.get(fields.value_type, fields.value_type), text)


def _forget(fields: "ValueFields", _value: bool) -> None:
    fields.value = None


def _field(kind: Callable[..., object], name: str = "Value", **details: Any) -> object:
    details.setdefault("update", _edited)
    details.setdefault("description", "The value, unless a link gives another")
    # Keyframes on a constant would not reach the exported file.
    return kind(name=name, options=set(), override={"LIBRARY_OVERRIDABLE"}, **details)


def _numbers(size: int, subtype: str, **details: Any) -> object:
    return _field(FloatVectorProperty, size=size, subtype=subtype, update=_number_edited, **details)


def _with_unit(kind: Callable[..., object], field: str, **details: Any) -> object:
    """Return a property that shows another field with a unit."""
    return kind(
        name="Value",
        description="The value, unless a link gives another",
        options=set(),
        precision=3,
        get=lambda fields: getattr(fields, field),
        set=lambda fields, value: setattr(fields, field, value),
        **details,
    )


def _picker(kind: type[ID], description: str) -> object:
    return _field(
        PointerProperty, kind.__name__, type=kind, update=_picked, description=description
    )


def _hidden_text() -> object:
    return StringProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})


class ValueFields:
    """A mix-in with a field for each type. Scripts read and write `value`."""

    own_type: ClassVar[str] = FLOAT
    id_data: Any

    stored_type: _hidden_text()
    """Takes the place of `own_type`, so that a socket can change type and keep its links."""
    exact: _hidden_text()
    """The doubles that were written, if the field cannot hold them."""
    picked_name: _hidden_text()
    """Tells a data-block that has been removed from one that was never chosen."""
    boolean: _field(BoolProperty)
    integer: _field(IntProperty)
    number: _field(FloatProperty, precision=3, update=_number_edited)
    angle: _field(FloatProperty, subtype="ANGLE", step=100, update=_number_edited)
    vector2: _numbers(2, "XYZ", precision=3)
    vector: _numbers(3, "XYZ", precision=3)
    vector4: _numbers(4, "XYZ", precision=3)
    rotation: _numbers(3, "EULER", step=100)
    colour: _numbers(4, "COLOR", soft_min=0, soft_max=1, default=(0.8, 0.8, 0.8, 1))
    seconds: _with_unit(FloatProperty, "number", subtype="TIME_ABSOLUTE", unit="TIME_ABSOLUTE")
    lengths: _with_unit(FloatVectorProperty, "vector", subtype="TRANSLATION", unit="LENGTH")
    string: _field(StringProperty)
    text: StringProperty(
        name="Value",
        description="Numbers with commas between them. NaN and Infinity are allowed",
        get=_get_text,
        set=_set_text,
    )
    object: _picker(bpy.types.Object, "The object. Empty means Self, which has the behaviour")
    material: _picker(bpy.types.Material, "The material")
    action: _picker(bpy.types.Action, "The Action")
    light: _picker(bpy.types.Light, "The light's data")
    camera: _picker(bpy.types.Camera, "The camera's data")
    collection: _picker(bpy.types.Collection, "The parts. Empty means the children of Self")
    bone: _field(StringProperty, "Bone", description="A bone, in place of the whole armature")
    ref_kind: _field(
        EnumProperty, "Kind", items=REF_KINDS, update=_picked, description="What is referred to"
    )
    forget: BoolProperty(
        name="Clear",
        description="Forget the data-block that was deleted",
        get=lambda _: False,
        set=_forget,
        options=set(),
    )

    @property
    def value_type(self) -> str:
        return self.stored_type or self.own_type

    @property
    def target_kind(self) -> str:
        """The kind of data-block that the constant is, or an empty string."""
        type_ = self.value_type
        kind = self.ref_kind if type_ == REF else type_
        return kind if kind in TARGET_TYPES else ""

    @property
    def block(self) -> ID | None:
        return getattr(self, kind) if (kind := self.target_kind) else None

    @property
    def value(self) -> Value:
        """The constant as plain data. A data-block may be assigned in place of a `Target`."""
        type_ = self.value_type
        if type_ in NUMBERS:
            return self._read_numbers(type_)
        if kind := self.target_kind:
            if block := getattr(self, kind):
                return target_of(block, self.bone if kind == OBJECT else "")
            if self.picked_name:
                return Target(kind, REMOVED, self.picked_name)
            return "" if type_ == REF else None
        return None if type_ == FLOW else getattr(self, style_of(type_).field)

    @value.setter
    def value(self, value: Value) -> None:
        type_ = self.value_type
        if type_ == REF or type_ in TARGET_TYPES:
            self._write_target(value)
        elif value is None or type_ == FLOW:
            return
        elif type_ in NUMBERS:
            self._write_numbers(type_, value)
        else:
            field = style_of(type_).field
            is_text = field == "string" and not isinstance(value, str)
            setattr(self, field, to_text(value) if is_text else value)
        note_edit(self.id_data)

    def _read_numbers(self, type_: str) -> Value:
        width = WIDTHS[NUMBERS[type_]]
        if type_ in MATRICES:
            kept = tuple(map(float, self.exact.split()))
            side = round(width**0.5)
            identity = tuple(float(at % (side + 1) == 0) for at in range(width))
            return kept if len(kept) == width else identity
        held = getattr(self, style_of(type_).field)
        shown = (held,) if width == 1 else held[:]
        numbers = precision.merged(shown, self.exact, type_ in (ANGLE, ROTATION))
        return numbers[0] if width == 1 else numbers

    def _write_numbers(self, type_: str, value: Value) -> None:
        is_single = NUMBERS[type_] == FLOAT
        numbers = (float(value),) if is_single else tuple(map(float, value))
        if type_ not in MATRICES:
            shown = tuple(map(precision.as_shown, numbers))
            setattr(self, style_of(type_).field, shown[0] if is_single else shown)
        self.exact = precision.exact_text(numbers)

    def _write_target(self, value: Value) -> None:
        target = target_of(value) if isinstance(value, ID) else value
        if not isinstance(target, Target):
            if self.value_type == REF and target:
                self.ref_kind, self.string = POINTER, target
            elif kind := self.target_kind:
                setattr(self, kind, None)
            else:
                self.string = ""
            return
        if self.value_type == REF:
            self.ref_kind = target.kind
        setattr(self, target.kind, value if isinstance(value, ID) else block_of(target))
        self.picked_name, self.bone = target.name, target.bone
