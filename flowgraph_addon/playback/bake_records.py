"""Remembers what a bake has changed, so that it can be set aside for a while, or removed.

Each record sits on the data-block that it is about, and so follows undo, duplication and append.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import uuid4

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import ID, Action, Collection, PropertyGroup, Scene

from ..bindings.authored_values import BLOCK_FIELDS, HOLDERS
from ..bindings.fields import GONE, Field, FieldValue, NamedItem, OutlinerEye
from ..scene_map.blocks import BAKED

FORMAT = 1
NAME = "Flowgraph Bake"
"""Of the collection, and of the NLA track, that a bake may add."""
STASH = "Flowgraph Stash"
"""The muted NLA track that keeps an Action which the graph plays."""
EYE = "eye"
KINDS = {**HOLDERS, "node_groups": "NodeTree"}
OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
INSERTABLE: Any = {*OVERRIDABLE, "USE_INSERTION"}


class BakedValue(PropertyGroup):
    """The value that a field does not have now: the authored one, or else the baked one.

    Its name is the field's address, as JSON.
    """

    name: StringProperty(override=OVERRIDABLE)
    value: StringProperty(override=OVERRIDABLE)
    block: PointerProperty(type=ID, override=OVERRIDABLE)


class BakedAnimation(PropertyGroup):
    """A bake's change to animation data. Its name is the path to the owner of that data."""

    name: StringProperty(override=OVERRIDABLE)
    baked: PointerProperty(type=Action, override=OVERRIDABLE)
    played: PointerProperty(type=Action, override=OVERRIDABLE)
    played_slot: StringProperty(override=OVERRIDABLE)


class BakeRecord(PropertyGroup):
    """What one bake has done to a data-block or a scene. Its name identifies the bake."""

    name: StringProperty(override=OVERRIDABLE)
    format: IntProperty(override=OVERRIDABLE)
    is_aside: BoolProperty(override=OVERRIDABLE)
    fields: CollectionProperty(type=BakedValue, override=INSERTABLE)
    animations: CollectionProperty(type=BakedAnimation, override=INSERTABLE)
    collection: PointerProperty(type=Collection, override=OVERRIDABLE)


CLASSES = (BakedValue, BakedAnimation, BakeRecord)


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    owners = (getattr(bpy.types, name) for name in (*KINDS.values(), "Scene"))
    return [
        (each, "flowgraph_bakes", CollectionProperty(type=BakeRecord, override=INSERTABLE))
        for each in owners
    ]


class BakeWriter:
    """Makes the changes of a scene's new bake, and records them."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._name = scene, uuid4().hex
        self._record(scene)

    def own(self, block: ID) -> None:
        """Make a new data-block part of the bake, to be removed with it."""
        block[BAKED] = self._name
        if hasattr(block, "flowgraph_bakes"):
            _records_of(block).clear()

    def collection(self) -> Collection:
        """Return the collection for the bake's own objects."""
        record = self._record(self._scene)
        if record.collection is None:
            record.collection = bpy.data.collections.new(NAME)
            self.own(record.collection)
            _link(self._scene, record.collection, True)
        found: Collection = record.collection
        return found

    def set(self, field: Field | OutlinerEye, value: FieldValue) -> None:
        """Give a field a value, and keep the one that it had."""
        entry = self._record(field.block).fields.add()
        entry.name = json.dumps(
            field[1:] if isinstance(field, Field) else (EYE, None, field.view_layer)
        )
        _keep(entry, field.get())
        field.set(value)

    def animate(self, block: ID, path: str, baked: Action | None, played: Action | None) -> None:
        """Have an Action of the bake play on a data-block, and an assigned one no longer."""
        entry = self._record(block).animations.add()
        entry.name, entry.baked, entry.played = path, baked, played
        _add_animation(block, entry)

    def _record(self, block: ID) -> BakeRecord:
        records = _records_of(block)
        if self._name not in records:
            added = records.add()
            added.name, added.format = self._name, FORMAT
        found: BakeRecord = records[self._name]
        return found


def is_baked(scene: Scene) -> bool:
    """Whether a scene has a bake."""
    return bool(_records_of(scene))


def owns(block: ID) -> bool:
    """Whether a bake has made a data-block."""
    return bool(block.get(BAKED))


def set_aside() -> bool:
    """Make the open file as it was before any bake. Says whether that changed anything."""
    return any([_switch(*each, is_aside=True) for each in reversed(_records())])  # noqa: C419


def put_back() -> None:
    """Let each bake that was set aside play again."""
    for block, record in _records():
        _switch(block, record, is_aside=False)


@contextmanager
def aside() -> Iterator[None]:
    """Set the bakes aside for some work, unless they are already."""
    has_changed = set_aside()
    try:
        yield
    finally:
        if has_changed:
            put_back()


def remove(scene: Scene) -> None:
    """Remove a scene's bake, and any that no scene has. The others are left set aside."""
    set_aside()
    kept = {each.name for block, each in _records() if isinstance(block, Scene)}
    kept -= set(_records_of(scene).keys())
    for block, name in [(block, each.name) for block, each in _records()]:
        if name not in kept:
            _records_of(block).remove(_records_of(block).find(name))
            if not _records_of(block):
                block.property_unset("flowgraph_bakes")
    blocks = (each for kind in (*KINDS, "actions", "collections") for each in _local(kind))
    bpy.data.batch_remove([each for each in blocks if owns(each) and each[BAKED] not in kept])


def _records_of(block: Any) -> Any:
    return block.flowgraph_bakes


def _local(kind: str) -> Iterator[ID]:
    return (each for each in getattr(bpy.data, kind) if not each.library)


def _records() -> list[tuple[ID, BakeRecord]]:
    """Return the records of the open file, but for those in a later format."""
    blocks = (each for kind in (*KINDS, "scenes") for each in getattr(bpy.data, kind))
    return [(b, each) for b in blocks for each in _records_of(b) if each.format <= FORMAT]


def _switch(block: ID, record: BakeRecord, is_aside: bool) -> bool:
    """Set a record's changes aside, or make them again. Says whether there was a need to."""
    if record.is_aside == is_aside:
        return False
    record.is_aside = is_aside
    # A slot has to be linked to the object for as long as its material is exchanged.
    for entry in reversed(record.fields) if is_aside else record.fields:
        with suppress(*GONE):
            _exchange(block, entry, record.name)
    for entry in reversed(record.animations) if is_aside else record.animations:
        with suppress(*GONE):
            (_remove_animation if is_aside else _add_animation)(block, entry)
    if isinstance(block, Scene) and record.collection:
        _link(block, record.collection, not is_aside)
    return True


def _exchange(block: Any, entry: BakedValue, bake: str) -> None:
    attribute, member, path = json.loads(entry.name)
    field: Field | OutlinerEye = Field(block, attribute, member and NamedItem(*member), path)
    if attribute == EYE:
        scenes = [each for each in bpy.data.scenes if bake in _records_of(each)]
        field = OutlinerEye(block, scenes[0], path)
    held = field.get()
    field.set(entry.block if attribute in BLOCK_FIELDS else json.loads(entry.value))
    _keep(entry, held)


def _keep(entry: BakedValue, value: FieldValue) -> None:
    entry.block, entry.value = (value, "") if isinstance(value, ID) else (None, json.dumps(value))


def _link(scene: Scene, collection: Collection, is_linked: bool) -> None:
    assert scene.collection
    children = scene.collection.children
    if is_linked != (collection in children.values()):
        (children.link if is_linked else children.unlink)(collection)


def _add_animation(block: Any, entry: BakedAnimation) -> None:
    """Assign the baked Action or, where the user's own is assigned, put it in a track below."""
    data = (block.path_resolve(entry.name) if entry.name else block).animation_data_create()
    if entry.played and data.action == entry.played:
        slot = getattr(data, "action_slot", None)
        entry.played_slot = slot.identifier if slot else ""
        _add_track(data, STASH, entry.played, entry.played_slot).mute = True
        data.action = None
    if entry.baked and data.action:
        _add_track(data, NAME, entry.baked)
    elif entry.baked:
        data.action = entry.baked
        _choose_slot(data)


def _remove_animation(block: Any, entry: BakedAnimation) -> None:
    owner = block.path_resolve(entry.name) if entry.name else block
    if (data := owner.animation_data) is None:
        return
    if entry.baked and data.action == entry.baked:
        data.action = None
    for track in list(data.nla_tracks):
        actions = [each.action for each in track.strips]
        is_stash = track.name.startswith(STASH) and actions == [entry.played]
        if is_stash and data.action is None:
            data.action = entry.played
            _choose_slot(data, entry.played_slot)
        if actions == [entry.baked] or (is_stash and data.action == entry.played):
            data.nla_tracks.remove(track)
    if not (data.action or data.nla_tracks or data.drivers):
        owner.animation_data_clear()


def _add_track(data: Any, name: str, action: Action, slot: str = "") -> Any:
    track = data.nla_tracks.new()
    track.name = name
    _choose_slot(track.strips.new(action.name, int(action.frame_range[0]), action), slot)
    return track


def _choose_slot(user: Any, identifier: str = "") -> None:
    """Give animation data or a strip a slot of its Action; by default the first."""
    if bpy.app.version >= (4, 4) and (slots := user.action.slots):
        user.action_slot = slots.get(identifier) or slots[0]
