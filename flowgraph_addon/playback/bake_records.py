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
from bpy.types import ID, Action, Collection, Object, PropertyGroup, Scene

from ...core.formats.gltf.exporting.hierarchy import NUMBERED
from ..bindings.authored_values import BLOCK_FIELDS, HOLDERS, address_text
from ..bindings.fcurves import all_curves
from ..bindings.fields import GONE, Field, FieldValue, NamedItem, OutlinerEye
from ..scene_map.blocks import BAKED
from ..scene_map.coordinates import ancestors
from ..scene_map.dependencies import data_of
from . import bake_tracks
from .bake_actions import CURVE_COUNT
from .edited_copies import tell
from .object_collections import ObjectCollections

FORMAT = 1
EYE = "eye"
BAKED_NAME = "flowgraph_baked_name"
"""The custom property with the name that a bake has given to one of its objects."""

OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
INSERTABLE: Any = {*OVERRIDABLE, "USE_INSERTION"}


class BakedValue(PropertyGroup):
    """The value that a field does not have now: the authored one, or else the baked one.

    Its name is the field's address, as JSON.
    """

    name: StringProperty(override=OVERRIDABLE)
    value: StringProperty(override=OVERRIDABLE)
    block: PointerProperty(type=ID, override=OVERRIDABLE)
    is_copy: BoolProperty(override=OVERRIDABLE)


class BakedAnimation(PropertyGroup):
    """A bake's change to animation data. Its name is the path to the owner of that data."""

    name: StringProperty(override=OVERRIDABLE)
    baked: PointerProperty(type=Action, override=OVERRIDABLE)
    played: PointerProperty(type=Action, override=OVERRIDABLE)
    played_slot: StringProperty(override=OVERRIDABLE)
    plays_on: BoolProperty(override=OVERRIDABLE)


class BakeRecord(PropertyGroup):
    """What one bake has done to a data-block or a scene. Its name identifies the bake."""

    name: StringProperty(override=OVERRIDABLE)
    format: IntProperty(override=OVERRIDABLE)
    is_aside: BoolProperty(override=OVERRIDABLE)
    is_beside_parent: BoolProperty(override=OVERRIDABLE)
    fields: CollectionProperty(type=BakedValue, override=INSERTABLE)
    animations: CollectionProperty(type=BakedAnimation, override=INSERTABLE)
    collection: PointerProperty(type=Collection, override=OVERRIDABLE)


CLASSES = (BakedValue, BakedAnimation, BakeRecord)


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    owners = (getattr(bpy.types, name) for name in (*HOLDERS.values(), "Scene"))
    return [
        (each, "flowgraph_bakes", CollectionProperty(type=BakeRecord, override=INSERTABLE))
        for each in owners
    ]


class BakeWriter:
    """Makes the changes of a scene's new bake, and records them."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._name = scene, uuid4().hex
        self._collections = ObjectCollections()
        self._record(scene)

    def own(self, block: ID) -> None:
        """Make a new data-block part of the bake, to be removed with it."""
        if block.override_library:  # A copy of an override would be reset when the file opens.
            block.make_local(clear_liboverride=True)
        block[BAKED] = self._name
        if isinstance(block, Object):
            block[BAKED_NAME] = _stem(block.name)
        if hasattr(block, "flowgraph_bakes"):
            _records_of(block).clear()

    def collection(self) -> Collection:
        """Return the collection for the bake's own objects."""
        record = self._record(self._scene)
        if record.collection is None:
            record.collection = bpy.data.collections.new(bake_tracks.NAME)
            self.own(record.collection)
            _link(self._scene, record.collection, True)
        found: Collection = record.collection
        return found

    def place(self, own: Object) -> None:
        """Move a copy that playing has made to the bake's collection, unless it is in a user's."""
        homes, beside = {*self._collections.of(own)}, _collections_for(own, self._collections)
        if homes and self._scene.collection not in homes and homes == {*beside}:
            self.put_beside_parent(own)
        else:
            self._collections.move(own, [self.collection()])

    def put_beside_parent(self, own: Object) -> None:
        """Have one of the bake's objects in its parent's collections, to be hidden with those."""
        if _collections_for(own, self._collections):
            self._record(own).is_beside_parent = True
            _link_beside_parent(own, True, self._collections)

    def set(self, field: Field | OutlinerEye, value: FieldValue) -> None:
        """Give a field a value, and keep the one that it had."""
        self.remember(field).is_copy = isinstance(value, ID) and owns(value)
        field.set(value)

    def remember(self, field: Field | OutlinerEye) -> BakedValue:
        """Keep the value of a field that is about to change."""
        entry: BakedValue = self._record(field.block).fields.add()
        entry.name = address_text(
            field[1:] if isinstance(field, Field) else (EYE, None, field.view_layer)
        )
        _keep(entry, field.get())
        return entry

    def animate(
        self, block: ID, path: str, baked: Action | None, played: Action | None, plays_on: bool
    ) -> None:
        """Have an Action of the bake play on a data-block, in place of a played one.

        With `plays_on`, that one still sets what the bake does not.
        """
        for field, value in list(bake_tracks.nla_settings(block, path, played)) if baked else ():
            if field.get() != value:
                self.set(field, value)
        entry = self._record(block).animations.add()
        entry.name, entry.baked = path, baked
        if played:
            entry.played, entry.plays_on = played, plays_on
        _add_animation(block, entry)

    def _record(self, block: ID) -> BakeRecord:
        records = _records_of(block)
        found: BakeRecord = records.get(self._name)
        if found is None:
            found = records.add()
            found.name, found.format = self._name, FORMAT
        return found


def is_baked(scene: Scene) -> bool:
    """Whether a scene has a bake."""
    return bool(_records_of(scene))


def owns(block: ID) -> bool:
    """Whether a bake has made a data-block."""
    return bool(block.get(BAKED))


def set_aside() -> bool:
    """Make the open file as it was before any bake. Says whether that changed anything."""
    if records := _records():
        records = _records() if _release_renamed_objects() else records
    return _switch_all(records, is_aside=True)


def put_back() -> None:
    """Let each bake that was set aside play again."""
    _switch_all(_records(), is_aside=False)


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
    _release_renamed_objects()
    _keep_further_keys()
    records, own = _records(), _records_of(scene).keys()
    kept = {each.name for block, each in records if isinstance(block, Scene) and block != scene}
    # A copy of a scene has the same bake, on data-blocks of its own.
    here = _blocks_of(scene) if kept.intersection(own) else ()

    def goes(block: ID, name: str) -> bool:
        return name not in kept or (name in own and block in here)

    going = [(block, each) for block, each in records if goes(block, each.name)]
    # These go first, since for each Blender searches all the changes that it has yet to show.
    bpy.data.batch_remove([action for each in going for action in _only_assigned(*each)])
    _switch_all(records, is_aside=True)
    for block, name in [(block, each.name) for block, each in going]:
        left = _records_of(block)
        left.remove(left.find(name))
        if not left:
            block.property_unset("flowgraph_bakes")
    bpy.data.batch_remove([e for e in _owned("objects", "collections") if goes(e, e[BAKED])])
    # The user may have copied a baked Action, say, or given a material to another object.
    while unused := _unused(_owned(*HOLDERS, "actions")):
        bpy.data.batch_remove(unused)
    for each in _owned(*HOLDERS, "actions"):
        if goes(each, each[BAKED]):
            del each[BAKED]


def _release_renamed_objects() -> bool:
    """Leave to the user those of bakes' objects that they have renamed. Says whether any are."""
    named = (each for each in _owned("objects") if each.get(BAKED_NAME) is not None)
    renamed = [each for each in named if _stem(each.name) != each[BAKED_NAME]]
    for each in renamed:
        del each[BAKED], each[BAKED_NAME]
        each.property_unset("flowgraph_bakes")
    return bool(renamed)


def _stem(name: str) -> str:
    """Return a name without the number that Blender gives a copy, for which it may cut it."""
    return NUMBERED.sub("", name)[:50]


def _keep_further_keys() -> None:
    """Keep each baked Action in which the user has keyed something else."""
    for each in _owned("actions"):
        count = each.get(CURVE_COUNT)
        if count is not None and isinstance(each, Action) and len(all_curves(each)) > count:
            each.use_fake_user = True
            del each[CURVE_COUNT]
            tell(f"What you keyed after the bake is kept in the Action {each.name}.")


def _only_assigned(block: ID, record: BakeRecord) -> Iterator[Action]:
    """Yield a record's baked Actions that have no user but the record and their animation data."""
    for entry in record.animations:
        with suppress(*GONE):
            baked, data = entry.baked, bake_tracks.owner_at(block, entry.name).animation_data
            if baked.users == 2 and data.action == baked and not baked.library:
                yield baked


def _unused(blocks: list[ID]) -> list[ID]:
    """Return those of some data-blocks that have no user. Copying a scene counts one too many."""
    users = bpy.data.user_map(subset=blocks) if blocks else {}
    return [each for each in blocks if not (each.use_fake_user or (each.users and users[each]))]


def _blocks_of(scene: Scene) -> set[ID]:
    """Return a scene, with its objects, their own data, and what its bake has put in it."""
    found: set[ID] = {scene, *scene.objects}
    found.update(data for each in scene.objects for data in data_of(each) if not owns(data))
    for collection in filter(None, (each.collection for each in _records_of(scene))):
        found.update((collection, *collection.objects))
    owned = (each for each in _owned("objects") if isinstance(each, Object))
    found.update([each for each in owned if each.parent in found])  # Some are unlinked while aside.
    return found


def _records_of(block: Any) -> Any:
    return block.flowgraph_bakes


def _owned(*kinds: str) -> list[ID]:
    """Return the local data-blocks of some collections in `bpy.data` that bakes have made."""
    return [e for kind in kinds for e in getattr(bpy.data, kind) if owns(e) and not e.library]


def _records() -> list[tuple[ID, BakeRecord]]:
    """Return the records of the open file, but for those in a later format."""
    blocks = (each for kind in (*HOLDERS, "scenes") for each in getattr(bpy.data, kind))
    return [(b, each) for b in blocks for each in _records_of(b) if each.format <= FORMAT]


def _switch_all(records: list[tuple[ID, BakeRecord]], is_aside: bool) -> bool:
    """Set some records' changes aside, or make them again. Says whether there was a need to."""
    due, collections = (
        [each for each in records if each[1].is_aside != is_aside],
        ObjectCollections(),
    )
    for block, record in reversed(due) if is_aside else due:
        _switch(block, record, is_aside)
    for block, record in due:
        if isinstance(block, Object) and record.is_beside_parent:
            _link_beside_parent(block, not is_aside, collections)
    return bool(due)


def _switch(block: ID, record: BakeRecord, is_aside: bool) -> None:
    record.is_aside = is_aside
    if is_aside:
        _forget_replaced_copies(block, record)
    # A slot has to be linked to the object for as long as its material is exchanged.
    for entry in reversed(record.fields) if is_aside else record.fields:
        with suppress(*GONE):
            _exchange(block, entry, record.name)
    for entry in reversed(record.animations) if is_aside else record.animations:
        with suppress(*GONE):
            (_remove_animation if is_aside else _add_animation)(block, entry)
    if isinstance(block, Scene) and record.collection:
        _link(block, record.collection, not is_aside)


def _forget_replaced_copies(block: ID, record: BakeRecord) -> None:
    """Leave a material or the like that the user has chosen in place of one of the bake's."""
    for name in [each.name for each in record.fields if each.is_copy]:
        attribute, member, path = json.loads(name)
        with suppress(*GONE):
            held = Field(block, attribute, member and NamedItem(*member), path).get()
            for each in () if held and owns(held) else (name, json.dumps(["link", member, path])):
                if each in record.fields:
                    record.fields.remove(record.fields.find(each))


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
    """Link a bake's collection or unlink it. What the user has put in it stays in the scene."""
    assert scene.collection
    children = scene.collection.children
    if is_linked != (collection in children.values()):
        (children.link if is_linked else children.unlink)(collection)
    present = set[ID]() if is_linked else {*scene.objects, *scene.collection.children_recursive}
    for kind in () if is_linked else ("children", "objects"):
        for each in [each for each in getattr(collection, kind) if not owns(each)]:
            if each not in present:
                getattr(scene.collection, kind).link(each)
            getattr(collection, kind).unlink(each)


def _link_beside_parent(own: Object, is_linked: bool, collections: ObjectCollections) -> None:
    collections.move(own, _collections_for(own, collections) if is_linked else ())
    own.use_fake_user = not is_linked
    if is_linked and (above := _users_object_above(own)) and above.hide_get():
        with suppress(RuntimeError):  # It is not in the view layer.
            own.hide_set(True)


def _collections_for(own: Object, collections: ObjectCollections) -> list[Collection]:
    """Return the collections of the nearest user's object above one, that can show that too."""
    above = _users_object_above(own)
    return collections.beside(above) if above else []


def _users_object_above(own: Object) -> Object | None:
    return next((each for each in ancestors(own) if not owns(each)), None)


def _add_animation(block: ID, entry: BakedAnimation) -> None:
    data = bake_tracks.owner_at(block, entry.name).animation_data_create()
    _leave_tweak_mode(data)
    if entry.played and data.action == entry.played:
        entry.played_slot = bake_tracks.stash(data, entry.baked if entry.plays_on else None)
    if baked := entry.baked:
        bake_tracks.add_baked(data, baked)


def _leave_tweak_mode(data: Any) -> None:
    """Blender changes no assignment while a strip is being tweaked."""
    if data.use_tweak_mode:
        data.use_tweak_mode = False


def _remove_animation(block: ID, entry: BakedAnimation) -> None:
    owner = bake_tracks.owner_at(block, entry.name)
    if (data := owner.animation_data) is None:
        return
    _leave_tweak_mode(data)
    bake_tracks.remove_baked(data, entry.baked)
    if entry.played:
        bake_tracks.unstash(data, entry.played, entry.played_slot)
    if not (data.action or data.nla_tracks or data.drivers):
        owner.animation_data_clear()
