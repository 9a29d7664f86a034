"""Puts a graph into a glTF document: its scene's, or one of stand-ins for what it names."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ... import limits
from ...diagnostics import error
from ...scene.model import NODES
from ...values import as_int
from ..gltf.document import Document, Json, dig
from ..gltf.exporting.ordering import array_at
from ..gltf.references import CAMERAS, LIGHTS, MATERIALS
from ..gltf.stand_ins import STAND_INS
from .identity import EXTENSION
from .literals import is_reference
from .scene import COORDINATES, ID, LOADED, OWN, collection_of, stand_in_name
from .sounds import embed_sounds

VALUES = ("config", "defaultValue", "_userVariables", "_connectionValues")
"""The keys under which a file has values."""
ASSETS = ("Mesh", "Material", "Light", "Camera", "AnimationGroup")
MOST_NAMESAKES = 1000


def embed(source: Json, scene: Document | None, folder: Path | None) -> Document:
    """Return a document that carries a Babylon file: the scene, or else one of stand-ins."""
    graphs = source.get("_flowGraphs")
    if isinstance(graphs, list) and len(graphs) > limits.GRAPHS:
        raise error("size-limit", f"There are more than {limits.GRAPHS:,} graphs.", "/_flowGraphs")
    embed_sounds(source, folder)
    document = scene or Document(_stand_ins(source), folder)
    document.carry(EXTENSION, {"flowGraph": source, COORDINATES: LOADED if scene else OWN})
    return document


def positions(source: Json) -> dict[float, int]:
    """Return, by unique id, each object's rank among the objects that share its id."""
    graphs = source.get("_flowGraphs")
    owners = [source, *(graphs if isinstance(graphs, list) else ())]
    found = {}
    for listed in (dig(each, "referenceProvenance") for each in owners):
        for entry in listed if isinstance(listed, list) else ():
            match entry:
                case [int() | float() as id_, {"idIndex": place}] if (
                    0 < (as_int(place) or 0) < MOST_NAMESAKES
                ):
                    found[id_] = int(place)
    return found


def position_of(reference: Json, known: dict[float, int]) -> int:
    """Return a reference's rank among the objects that share its id."""
    id_ = reference.get("uniqueId")
    return known.get(id_, 0) if isinstance(id_, int | float) else 0


def _stand_ins(source: Json) -> Json:
    root: Json = {"asset": {"version": "2.0"}}
    counts: dict[tuple[str, str], int] = {}
    known, references = positions(source), list(_references(source))
    named = {
        (collection_of(each.get("className")), each.get("name"))
        for each in references
        if each.get("id")
    }
    for each in references:
        collection, label = collection_of(each.get("className")), each.get("id") or each["name"]
        if not each.get("id") and (collection, label) in named:
            continue
        for _ in range(counts.get((collection, label), 0), position_of(each, known) + 1):
            counts[collection, label] = counts.get((collection, label), 0) + 1
            _add(root, collection, each)
        if len(root.get("nodes", ())) > limits.STAND_INS or len(counts) > limits.STAND_INS:
            raise error("size-limit", f"The graph names more than {limits.STAND_INS:,} objects.")
    return root


def _references(source: Json) -> Iterator[Json]:
    pending: list[tuple[Any, bool]] = [(source, False)]
    while pending:
        item, is_value = pending.pop()
        if (
            is_value
            and is_reference(item)
            and item.get("className") not in (None, "StaticSound", "StreamingSound")
        ):
            yield item
        elif isinstance(item, list):
            pending += [(each, is_value) for each in reversed(item)]
        elif isinstance(item, dict):
            if item.get("className") == "FlowGraphGetAssetBlock" and not is_value:
                yield from _asset(item)
            members = [
                (each, is_value or key in VALUES)
                for key, each in item.items()
                if isinstance(each, dict | list)
            ]
            pending += reversed(members)


def _asset(block: Json) -> Iterator[Json]:
    sockets = block.get("dataInputs")
    given = {"type": dig(block, "config/type"), "index": dig(block, "config/index")}
    for socket in sockets if isinstance(sockets, list) else ():
        if dig(socket, "name") in ("type", "index") and "defaultValue" in socket:
            given[socket["name"]] = socket["defaultValue"]
    index = as_int(
        dig(given, "index/value") if isinstance(given["index"], dict) else given["index"]
    )
    if given["type"] in ASSETS and index is not None and index >= 0:
        yield {"name": stand_in_name(given["type"], index), "className": given["type"]}


def _add(root: Json, collection: str, reference: Json) -> int:
    """Add a stand-in, and return its index. A mesh is a unit cube with a material of its own."""
    name, kind = reference.get("name") or reference["id"], str(reference.get("className"))
    item: Json = {**STAND_INS[collection], "name": name}
    item |= {ID: reference["id"]} if reference.get("id") else {}
    if collection == NODES and kind.endswith("Light"):
        item["extensions"] = {"KHR_lights_punctual": {"light": _add(root, LIGHTS, {"name": name})}}
    elif collection == NODES and kind.endswith("Camera"):
        item["camera"] = _add(root, CAMERAS, {"name": name})
    elif collection == NODES and kind != "TransformNode":
        meshes, material = (
            array_at(root, "/meshes"),
            _add(root, MATERIALS, {"name": f"{name} material"}),
        )
        item["mesh"] = len(meshes)
        meshes.append({"primitives": [{"material": material}]})
    items = array_at(root, collection)
    items.append(item)
    return len(items) - 1
