"""A scene's Flowlab level: one asset, with a type for each set of behaviours that was pasted."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from bpy.types import Object, Scene

from ....core import FlowgraphError
from ....core.formats.flowlab.identity import EXTENSION as FLOWLAB
from ....core.formats.flowlab.identity import TRAITS
from ....core.formats.gltf.document import Json
from ... import file_state
from ...storage.sources import load_source, parse_source
from ...storage.stored import StoredAsset, add_asset, assets_in

TYPE_PROPERTY = "flowgraph_type"


@dataclass
class ParsedTypes:
    """The types of the level that was asked for last. A panel asks on each redraw."""

    source: str = ""
    by_name: dict[str, Json] = field(default_factory=dict)


_types = file_state.part(ParsedTypes)


def type_name(block: Object) -> str:
    """Return the name of the Flowlab type that an object has, or an empty text."""
    name: str = getattr(block, TYPE_PROPERTY)
    return name


def level_in(scene: Scene) -> StoredAsset | None:
    """Return the asset that holds a scene's Flowlab level, or None."""
    stored = (each.flowgraph for each in assets_in(scene))
    return next((each for each in stored if TRAITS in each.formats), None)


def types_in(scene: Scene) -> dict[str, Json]:
    """Return the level's types that have behaviours, by name. They must not be changed."""
    stored = level_in(scene)
    if stored is None:
        return {}
    if _types.source != stored.source:
        types = parse_source(stored.source)["extensions"][FLOWLAB]["types"]
        _types.source = stored.source
        _types.by_name = {each["name"]: each for each in types if each["payload"]}
    return _types.by_name


def paste(scene: Scene, objects: list[Object], text: str | bytes) -> str:
    """Give objects the first one's type, with these behaviours, and return the type's name.

    Raises FlowgraphError.
    """
    from ....core.formats.flowlab.level import new_type
    from ....core.formats.flowlab.payload import parse_payload

    payload, name = parse_payload(text), type_name(objects[0])
    with _changing(scene) as types:
        names = [each["name"] for each in types]
        if name not in names:
            numbered = (f"{objects[0].name} {number}" for number in count(2))
            name = objects[0].name
            name = next(n for n in numbered if n not in names) if name in names else name
            types.append(new_type(name, payload, []))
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
    """Yield the level's types for changing, and store them unless the level then cannot play."""
    from ....core.formats.flowlab.level import FORMAT

    stored, empty = level_in(scene), {FLOWLAB: {"format": FORMAT, "types": []}}
    root: Json = (
        parse_source(stored.source)
        if stored
        else {"asset": {"version": "2.0"}, "extensions": empty}
    )
    level = root["extensions"][FLOWLAB]
    level["types"] = [each for each in level["types"] if each["payload"]]
    yield level["types"]
    source = json.dumps(root, separators=(",", ":"))
    if faults := load_source(source).errors:
        raise FlowgraphError(*faults)
    stored = stored or add_asset(scene, "Flowlab Level", source)
    stored.source = source
    stored.revise()
