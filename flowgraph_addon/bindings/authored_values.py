"""Keeps each authored value in the .blend for as long as play has displaced it.

Autosave and undo capture the played pose without asking. Undo also reloads only the data-blocks
that it finds changed, so each record sits on the very data-block whose value it protects.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, PointerProperty, StringProperty
from bpy.types import ID, Material, Scene

from ..scene_map.blocks import ORIGINAL, TEMPORARY
from ..scene_map.modifier_sources import PLACED_FIELDS, SHAPE_FIELDS
from .fields import GONE, Field, FieldValue, NamedItem, OutlinerEye

FORMAT = 3
HOLDERS = {
    "objects": "Object",
    "materials": "Material",
    "lights": "Light",
    "cameras": "Camera",
    "shape_keys": "Key",
    "armatures": "Armature",
    "meshes": "Mesh",
    "curves": "Curve",
    "lattices": "Lattice",
    "node_groups": "NodeTree",
    "textures": "Texture",
    "particles": "ParticleSettings",
}
"""By their collection in `bpy.data`, the types of data-block that play may change."""
RECORD, SCENE_RECORD = "flowgraph_authored", "flowgraph_authored_values"
"""The property that holds a data-block's authored values. On a scene, the first lists eyes."""
BLOCK_FIELDS = ("material", "action", "data", "camera", "node_group", *PLACED_FIELDS, *SHAPE_FIELDS)
"""The attributes whose value is a data-block, or None."""
LAST = ('["link"', '["use_tweak_mode"')
"""The records that are put back last, as they keep a material or an Action from being set."""
ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
"""The attributes whose record ends with the rotation mode that their owner had."""
POINTERS = "flowgraph_authored_blocks"
"""The custom property that points to the data-blocks which fields held, and so keeps them."""

Override = tuple[Field | OutlinerEye, FieldValue]


class AuthoredEye(bpy.types.PropertyGroup):
    """The eye is kept by the scene, not the object. Closing it also deselects."""

    object: PointerProperty(type=bpy.types.Object)
    view_layer: StringProperty()
    hidden: BoolProperty()
    selected: BoolProperty()


def properties() -> list[tuple[type, str, object]]:
    record = StringProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})
    return [
        (Scene, "flowgraph_authored", CollectionProperty(type=AuthoredEye)),
        (Scene, SCENE_RECORD, record),
        *((getattr(bpy.types, name), RECORD, record) for name in HOLDERS.values()),
    ]


def remember(fields: Iterable[Field | OutlinerEye]) -> None:
    """Record what some fields hold, unless an earlier value of theirs is on record."""
    by_block: dict[Any, list[Field]] = defaultdict(list)
    for field in fields:
        if isinstance(field, OutlinerEye):
            _remember_eye(field)
        else:
            by_block[field.block].append(field)
    for block, own in by_block.items():
        with suppress(ReferenceError):
            _remember(block, own)


def override(overrides: Iterable[Override]) -> None:
    """Give some fields other values, until `restore_all`."""
    overrides = list(overrides)
    remember(field for field, _ in overrides)
    for field, value in overrides:
        field.set(value)


def restore(fields: Iterable[Field | OutlinerEye]) -> None:
    """Put back the recorded values of some fields."""
    by_block: dict[Any, list[str]] = defaultdict(list)
    for field in fields:
        if isinstance(field, OutlinerEye):
            _restore_eye(field)
        else:
            by_block[field.block].append(address_text(field[1:]))
    for block, keys in by_block.items():
        with suppress(*GONE):
            _restore(block, keys)


def authored_value(field: Field) -> FieldValue:
    """Return the number or boolean that a field holds, or held before play displaced it."""
    return _records(field.block).get(address_text(field[1:]), field.get())


def authored_block(field: Field) -> FieldValue:
    """Return the data-block that a field holds, or that it held before play displaced it."""
    records, key = _records(field.block), json.dumps(field[1:])
    if key not in records:
        return field.get()
    return field.block[POINTERS][records[key][0]] if records[key] else None


def recorded() -> Iterator[Field]:
    """Yield each field whose authored value is on record, in the order of each block's changes."""
    for block in (block for name in (*HOLDERS, "scenes") for block in getattr(bpy.data, name)):
        yield from recorded_on(block)


def recorded_animation() -> Iterator[Field]:
    """Yield those of the data-blocks whose animation is on record, without reading the others."""
    for block in (block for name in HOLDERS for block in getattr(bpy.data, name)):
        if "animation_data" in block.flowgraph_authored:
            yield from recorded_on(block)


def recorded_eyes(scene: Scene) -> set[str]:
    """Return the ids, as text, of the objects whose eyes are on record."""
    return set(_eyes(scene).keys())


def recorded_on(block: ID) -> Iterator[Field]:
    """Yield each field of one data-block whose authored value is on record."""
    for attribute, member, path in map(json.loads, _records(block)):
        yield Field(block, attribute, member and NamedItem(*member), path)


def restore_all() -> list[ID]:
    """Undo what any play has done to the open file. Return the blocks that got Actions back."""
    temporary, animated, has_tracks = [], [], False
    for block in (block for name in HOLDERS for block in getattr(bpy.data, name)):
        if block.get(TEMPORARY):
            temporary.append(block)
        elif block.flowgraph_authored:
            if "animation_data" in block.flowgraph_authored:
                animated.append(block)
            has_tracks |= "nla_tracks" in block.flowgraph_authored
            _restore(block, list(_records(block)))
    for scene in bpy.data.scenes:
        if keys := list(_records(scene)):
            _restore(scene, keys)
        if records := _eyes(scene):
            for record in records:
                _open_eye(scene, record)
            records.clear()
    others = (*bpy.data.collections, *bpy.data.scenes)
    temporary += [each for each in others if each.get(TEMPORARY)]
    if has_tracks:  # Blender 5.2 plays an unmuted track only after a change such as a removal.
        temporary.append(bpy.data.texts.new("Flowgraph"))
    if temporary:
        _remove(temporary)
    return animated


def _remove(temporary: list[ID]) -> None:
    """Remove data-blocks. Where an edit has spread a material's copy, its original goes there."""
    used = [each for each in temporary if isinstance(each, Material) and each.users]
    bpy.data.batch_remove(set(temporary).difference(used))
    if used:
        originals = {each.session_uid: each for each in bpy.data.materials}
        for each in used:
            if each.users and (original := originals.get(each.get(ORIGINAL))):
                each.user_remap(original)
        bpy.data.batch_remove(used)


def _remember(block: ID, fields: list[Field]) -> None:
    records = _records(block)
    for field in fields:
        if (key := address_text(field[1:])) not in records:
            with suppress(*GONE):
                records[key] = _recorded(field)
    _store(block, records)


@lru_cache(maxsize=256)
def address_text(address: tuple[object, ...]) -> str:
    """Return the text for all of a field but its data-block."""
    return json.dumps(address)


def _recorded(field: Field) -> FieldValue:
    """Return a field's value as JSON. For a data-block, that is the key of a pointer to it."""
    if field.attribute in ROTATIONS and (mode := getattr(field.owner(), "rotation_mode", None)):
        return *field.get(), mode
    if field.attribute not in BLOCK_FIELDS:
        return field.get()
    if field.get() is None or (field.attribute == "material" and field.owner().link == "DATA"):
        return None
    if POINTERS not in field.block:
        field.block[POINTERS] = {}
    key, slot = str(len(field.block[POINTERS])), getattr(field.owner(), "action_slot", None)
    field.block[POINTERS][key] = field.get()
    return key, slot and slot.identifier


def _restore(block: Any, keys: list[str]) -> None:
    records = _records(block)
    for key in sorted(filter(records.__contains__, keys), key=lambda each: each.startswith(LAST)):
        (attribute, member, path), value = json.loads(key), records.pop(key)
        field = Field(block, attribute, member and NamedItem(*member), path)
        with suppress(*GONE):
            _set(field, value)
    _store(block, records)


def _set(field: Field, record: FieldValue) -> None:
    """Give a field the value that a record stands for."""
    if record and field.attribute in BLOCK_FIELDS:
        pointer, slot = record
        field.set(field.block[POINTERS][pointer])
        if slot:
            field.owner().action_slot = field.get().slots[slot]
    elif field.attribute in ROTATIONS and isinstance(mode := record[-1], str):
        owner = field.owner()
        if (chosen := owner.rotation_mode) == mode:
            field.set(record[:-1])
        else:  # Blender has converted the played rotation, and now converts this one.
            owner.rotation_mode = mode
            field.set(record[:-1])
            owner.rotation_mode = chosen
    else:
        field.set(record)


def _eyes(scene: Any) -> Any:
    return scene.flowgraph_authored


def _remember_eye(eye: OutlinerEye) -> None:
    with suppress(*GONE):
        name, is_selected = str(eye.block.session_uid), eye.block.select_get(view_layer=eye.layer())
        if name not in _eyes(eye.scene):
            record = _eyes(eye.scene).add()
            record.name, record.object, record.view_layer = name, eye.block, eye.view_layer
            record.hidden, record.selected = eye.get(), is_selected


def _restore_eye(eye: OutlinerEye) -> None:
    with suppress(*GONE):
        records = _eyes(eye.scene)
        if (position := records.find(str(eye.block.session_uid))) >= 0:
            _open_eye(eye.scene, records[position])
            records.remove(position)


def _open_eye(scene: Scene, record: AuthoredEye) -> None:
    """Put an eye, and the selection that closing it took, back as a record has them."""
    with suppress(*GONE):
        eye = OutlinerEye(record.object, scene, record.view_layer)
        eye.set(record.hidden)
        if record.selected:
            record.object.select_set(True, view_layer=eye.layer())


def _records(block: Any) -> dict[str, FieldValue]:
    text = getattr(block, SCENE_RECORD if isinstance(block, Scene) else RECORD)
    return dict(json.loads(text)["values"]) if text else {}


def _store(block: Any, records: dict[str, FieldValue]) -> None:
    name = SCENE_RECORD if isinstance(block, Scene) else RECORD
    if records:
        setattr(block, name, json.dumps({"format": FORMAT, "values": records}))
    else:
        block.property_unset(name)
        block.pop(POINTERS, None)


CLASSES = (AuthoredEye,)
