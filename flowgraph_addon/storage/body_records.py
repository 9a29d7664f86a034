"""What Blender's Rigid Body settings cannot hold: triggers, and the rest of an imported body.

It is stored on the object or pose bone, and so follows duplicating, appending and deleting.
docs/architecture.md describes the format.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, PointerProperty, StringProperty
from bpy.types import ID, Object, PoseBone

from ...core.formats.gltf.document import Json
from .node_flags import Owner

FORMAT = 1
TRIGGER = "flowgraph_trigger"
RECORD, LINKS = "flowgraph_imported_body", "flowgraph_imported_links"


class BodyLink(bpy.types.PropertyGroup):
    """An object, a bone or a mesh that an imported body names."""

    block: PointerProperty(type=ID)
    bone: StringProperty()


@dataclass
class BodyRecord:
    """One imported node's physics. Both descriptions have the form of `bodies/describing.py`."""

    file: Json
    """What the file said."""
    settings: Json
    """What Blender's settings said once they were filled in. Where they still do, `file` counts."""
    unit: float
    """Blender units in one of the file's metres."""


def _tag_update(each: Object, _context: object) -> None:
    """Tell Blender of a script's edit, so that the timeline notices it."""
    each.update_tag()


def properties() -> list[tuple[type, str, object]]:
    """Return the owner, name and definition of each property."""
    about = "Let bodies pass through it, and tell behaviours when they enter and leave"
    trigger = BoolProperty(
        name="Trigger",
        description=about,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
        update=_tag_update,
    )
    found: list[tuple[type, str, object]] = [(Object, TRIGGER, trigger)]
    for owner in (Object, PoseBone):
        found.append((owner, RECORD, StringProperty(options={"HIDDEN"})))
        found.append((owner, LINKS, CollectionProperty(type=BodyLink, options={"HIDDEN"})))
    return found


def is_trigger(each: Object) -> bool:
    return bool(getattr(each, TRIGGER))


def text_of(owner: Owner) -> str:
    """Return a record as it is stored, or an empty text if there is none."""
    return str(getattr(owner, RECORD))


def read(owner: Owner) -> BodyRecord | None:
    """Return an imported body's record. A damaged one, or a newer format, counts as none."""
    with suppress(ValueError, TypeError):
        stored = {**json.loads(text_of(owner) or "{}")}
        if stored.pop("format", None) == FORMAT:
            return BodyRecord(**stored)
    return None


def write(owner: Owner, record: BodyRecord) -> None:
    setattr(owner, RECORD, json.dumps({"format": FORMAT, **asdict(record)}))


def links_of(owner: Owner) -> list[tuple[Any, str]]:
    """Return the data-blocks that a record names by position, each with a bone's name or none."""
    return [(each.block, each.bone) for each in getattr(owner, LINKS)] if text_of(owner) else []


def add_link(owner: Owner, target: ID | PoseBone) -> int:
    """Return the position of a new link."""
    links = getattr(owner, LINKS)
    link = links.add()
    link.block, link.bone = target.id_data, target.name if isinstance(target, PoseBone) else ""
    return len(links) - 1


CLASSES = (BodyLink,)
