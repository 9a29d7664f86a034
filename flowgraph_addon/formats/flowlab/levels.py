"""A scene's Flowlab level: one asset, with a type for each set of behaviours that was pasted."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

import bpy
from bpy.types import Object, Scene

from ....core import FlowgraphError
from ....core.formats.flowlab.identity import EXTENSION as FLOWLAB
from ....core.formats.flowlab.identity import TRAITS
from ....core.formats.flowlab.level_list import SCREEN
from ....core.formats.flowlab.physics_settings import BodySettings, LevelSettings
from ....core.formats.gltf.document import Document, Json
from ....core.formats.gltf.object_model import build_scene
from ....core.formats.gltf.read_only_properties import DocumentStructure
from ... import file_state
from ...storage.sources import load_source, parse_source
from ...storage.stored import StoredAsset, add_asset, assets_in
from .instances import has_shape

if TYPE_CHECKING:
    from ....core.formats.flowlab.level import Level

TYPE_PROPERTY = "flowgraph_type"
GAME_ID = "gameId"
COPY = re.compile(r"\.\d{3,}\Z")
NO_BEHAVIOURS: Json = {"data": {"behavior": {"v": "3", "nodes": [], "links": []}}}
"""The payload of a type that is stored only for its body."""


@dataclass
class ParsedTypes:
    """The types of the level that was asked for last. A panel asks on each redraw."""

    source: str = ""
    by_name: dict[str, Json] = field(default_factory=dict)
    level: Level | None = None
    """The level as core reads it, once its physics has been asked for."""


_types = file_state.part(ParsedTypes)


def type_name(block: Object) -> str:
    """Return the name of the Flowlab type that an object has, or an empty text."""
    name: str = getattr(block, TYPE_PROPERTY)
    return name


def plain_name(block: Object, taken: Container[str]) -> str:
    """Return the name of the plain type that a mesh has when it has no stored one."""
    name = COPY.sub("", block.name)
    while name in taken:
        name += " (plain)"
    return name


def playing_type(scene: Scene, block: Object) -> str:
    """Return the name of an object's stored or plain type, or an empty text if it has neither."""
    types = types_in(scene)
    if type_name(block) in types:
        return type_name(block)
    return plain_name(block, types) if has_shape(block) else ""


def level_in(scene: Scene) -> StoredAsset | None:
    """Return the asset that holds a scene's Flowlab level, or None."""
    stored = (each.flowgraph for each in assets_in(scene))
    return next((each for each in stored if TRAITS in each.formats), None)


def types_in(scene: Scene) -> dict[str, Json]:
    """Return the level's types that have behaviours, by name. They must not be changed."""
    stored = level_in(scene)
    if stored is None:
        return {}
    _parse(stored)
    return _types.by_name


def _parse(stored: StoredAsset) -> None:
    if _types.source != stored.source:
        types = parse_source(stored.source)["extensions"][FLOWLAB]["types"]
        _types.source, _types.level = stored.source, None
        _types.by_name = {each["name"]: each for each in types if each["payload"]}


def body_of(scene: Scene, block: Object) -> BodySettings:
    """Return the physics of an object's type."""
    level = _read_level(scene)
    return level.body_of(playing_type(scene, block)) if level else BodySettings()


def physics_in(scene: Scene) -> LevelSettings:
    level = _read_level(scene)
    return level.levels.physics if level else LevelSettings()


def _read_level(scene: Scene) -> Level | None:
    """Return a scene's level without its objects, or None if it has none that can be read."""
    from ....core.formats.flowlab.reader import read_level

    stored = level_in(scene)
    if stored is None:
        return None
    _parse(stored)
    if _types.level is None:
        with suppress(FlowgraphError):
            root = parse_source(stored.source)
            model = build_scene(DocumentStructure(root), has_flags=False)
            _types.level, _ = read_level(Document(root), model)
    return _types.level


def screen_in(scene: Scene) -> tuple[float, float]:
    level = _read_level(scene)
    return level.levels.screen if level else SCREEN


def saves_path(scene: Scene) -> Path:
    """Return the file of the game's saved values, in the extension's user folder."""
    stored = level_in(scene)
    game = parse_source(stored.source)["extensions"][FLOWLAB] if stored else {}
    name = sha256(str(game.get(GAME_ID) or _id_from_path()).encode()).hexdigest()[:16]
    extension = __name__.rpartition(".flowgraph_addon.")[0]
    return Path(bpy.utils.extension_path_user(extension), "saves", f"{name}.json")


def _id_from_path() -> str:
    """Return the id of a game that was stored before games had one."""
    return sha256(os.fsencode(bpy.data.filepath)).hexdigest()[:32]


def change_body(scene: Scene, block: Object, key: str, value: object) -> None:
    """Set some of the physics of an object's type."""
    with changing_type(scene, block) as entry:
        entry.setdefault("body", {})[key] = value


@contextmanager
def changing_type(scene: Scene, block: Object) -> Iterator[Json]:
    """Yield an object's type for changing. A plain type becomes a stored one for that."""
    from ....core.formats.flowlab.level import new_type

    name = playing_type(scene, block)
    if not name:
        yield {}
        return
    is_plain = name not in types_in(scene)
    members = [each for each in scene.objects if is_plain and playing_type(scene, each) == name]
    with _changing(scene) as types:
        if is_plain:
            types.append(new_type(name, NO_BEHAVIOURS, []))
        yield next(each for each in types if each["name"] == name)
    for each in members:
        setattr(each, TYPE_PROPERTY, name)


def change_game(scene: Scene, **settings: object) -> None:
    """Set some of the keys that are stored for the whole game."""
    with _changing_level(scene) as level:
        level |= settings


def change_physics(scene: Scene, key: str, value: object) -> None:
    """Set the level's gravity, drag or speed."""
    with _changing_level(scene) as level:
        level.setdefault("physics", {})[key] = value


def change_choices(scene: Scene, choices: Json) -> None:
    """Replace the level's choices of behaviours. Raises FlowgraphError."""
    with _changing_level(scene) as level:
        level["choices"] = choices


def paste(scene: Scene, objects: list[Object], text: str | bytes) -> str:
    """Give objects the first one's type, with these behaviours, and return the type's name.

    Objects that are only some of a type without behaviours get a new type, with the same body.
    Raises FlowgraphError.
    """
    from ....core.formats.flowlab.level import new_type
    from ....core.formats.flowlab.payload import parse_payload

    payload, name = parse_payload(text), type_name(objects[0])
    old = types_in(scene).get(name, {})
    others = set(scene.objects).difference(objects)
    splits = old.get("payload") == NO_BEHAVIOURS and name in map(type_name, others)
    with _changing(scene) as types:
        names = [each["name"] for each in types]
        if splits or name not in names:
            numbered = (f"{objects[0].name} {number}" for number in count(2))
            name = objects[0].name
            name = next(n for n in numbered if n not in names) if name in names else name
            types.append(
                new_type(name, payload, []) | {k: old[k] for k in ("body", "reset") if k in old}
            )
        next(each for each in types if each["name"] == name)["payload"] = payload
    for each in objects:
        setattr(each, TYPE_PROPERTY, name)
    return name


def change(scene: Scene, name: str, **settings: object) -> None:
    """Change a type's settings. A `parent` is a type's name, or empty. Raises FlowgraphError."""
    with _changing(scene) as types:
        names = [each["name"] for each in types]
        if "parent" in settings:
            parent = settings["parent"]
            settings["parent"] = names.index(parent) if parent in names else None
        types[names.index(name)] |= settings


def remove(scene: Scene, name: str) -> None:
    """Delete a type from the level, and take it from its objects and its child types."""
    with _changing(scene) as types:
        gone = [each["name"] for each in types].index(name)
        del types[gone]
        for each in (each for each in types if each["parent"] is not None):
            if each["parent"] == gone:
                each["parent"] = None
            elif each["parent"] > gone:
                each["parent"] -= 1
    for block in (block for block in scene.objects if type_name(block) == name):
        setattr(block, TYPE_PROPERTY, "")


@contextmanager
def _changing(scene: Scene) -> Iterator[list[Json]]:
    """Yield the level's types for changing, as `_changing_level` does."""
    with _changing_level(scene) as level:
        yield level["types"]


@contextmanager
def _changing_level(scene: Scene) -> Iterator[Json]:
    """Yield the level for changing, and store it unless it then cannot play."""
    from ....core.formats.flowlab.level import FORMAT, upgraded

    stored, empty = level_in(scene), {FLOWLAB: {"format": FORMAT, "types": []}}
    root: Json = (
        parse_source(stored.source)
        if stored
        else {"asset": {"version": "2.0"}, "extensions": empty}
    )
    level = root["extensions"][FLOWLAB] = upgraded(root["extensions"][FLOWLAB])
    level["types"] = [each for each in level["types"] if each["payload"]]
    level.setdefault(GAME_ID, _id_from_path() if stored else uuid4().hex)
    yield level
    source = json.dumps(root, separators=(",", ":"))
    if faults := load_source(source).errors:
        raise FlowgraphError(*faults)
    stored = stored or add_asset(scene, "Flowlab Level", source)
    stored.source = source
    stored.revise()
