"""Keeps each authored value in the .blend for as long as play has displaced it.

Autosave and undo capture the played pose without asking. Undo also reloads only the data-blocks
that it finds changed, so each record sits on the very data-block whose value it protects.
"""

import json
from contextlib import suppress
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, PointerProperty, StringProperty

from .fields import GONE, Field, NamedItem, OutlinerEye

FORMAT = 1
SPAWNED = "flowgraph_spawned"
"""Marks an object that play has made."""
HOLDERS = {
    "objects": "Object",
    "materials": "Material",
    "lights": "Light",
    "cameras": "Camera",
    "shape_keys": "Key",
}


class AuthoredEye(bpy.types.PropertyGroup):
    """The eye is kept by the scene, not the object. Closing it also deselects."""

    object: PointerProperty(type=bpy.types.Object)
    view_layer: StringProperty()
    hidden: BoolProperty()
    selected: BoolProperty()


def properties() -> list[tuple[Any, str, Any]]:
    hidden: Any = {"HIDDEN"}
    return [
        (bpy.types.Scene, "flowgraph_authored", CollectionProperty(type=AuthoredEye)),
        *(
            (getattr(bpy.types, name), "flowgraph_authored", StringProperty(options=hidden))
            for name in HOLDERS.values()
        ),
    ]


def remember(field: Field | OutlinerEye) -> None:
    if isinstance(field, OutlinerEye):
        record = field.scene.flowgraph_authored.add()
        record.name = str(field.block.session_uid)
        record.object, record.view_layer, record.hidden = field.block, field.view_layer, field.get()
        record.selected = field.block.select_get(view_layer=field.layer())
    else:
        _store(field.block, {json.dumps(field[1:]): field.get()} | _records(field.block))


def restore(field: Field | OutlinerEye) -> None:
    if isinstance(field, OutlinerEye):
        records = field.scene.flowgraph_authored
        if (position := records.find(str(field.block.session_uid))) >= 0:
            _restore_eye(field.scene, records[position])
            records.remove(position)
        return
    records = _records(field.block)
    if (value := records.pop(json.dumps(field[1:]), None)) is not None:
        field.set(value)
        _store(field.block, records)


def restore_all() -> None:
    """Undo whatever any play has done to the open file."""
    if copies := [each for each in bpy.data.objects if each.get(SPAWNED)]:
        bpy.data.batch_remove(copies)
    for block in (block for name in HOLDERS for block in getattr(bpy.data, name)):
        if not block.flowgraph_authored:
            continue
        for key, value in _records(block).items():
            attribute, member, path = json.loads(key)
            with suppress(*GONE):
                Field(block, attribute, member and NamedItem(*member), path).set(value)
        _store(block, {})
    scene: Any
    for scene in bpy.data.scenes:
        if scene.flowgraph_authored:
            for record in scene.flowgraph_authored:
                _restore_eye(scene, record)
            scene.flowgraph_authored.clear()


def _restore_eye(scene: Any, record: Any) -> None:
    with suppress(*GONE):
        eye = OutlinerEye(record.object, scene, record.view_layer)
        eye.set(record.hidden)
        if record.selected:
            record.object.select_set(True, view_layer=eye.layer())


def _records(block: Any) -> dict[str, Any]:
    return dict(json.loads(block.flowgraph_authored)["values"]) if block.flowgraph_authored else {}


def _store(block: Any, records: dict[str, Any]) -> None:
    if records:
        block.flowgraph_authored = json.dumps({"format": FORMAT, "values": records})
    else:
        block.property_unset("flowgraph_authored")


CLASSES = (AuthoredEye,)
