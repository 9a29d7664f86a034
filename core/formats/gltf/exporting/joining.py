"""Gives an exported file the asset's materials, lights, cameras, values, animations and graphs."""

from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from math import isfinite
from typing import Any

from ....asset import Asset
from ....diagnostics import error, quote
from ....scene.model import SceneModel
from ....scene_usage import changed_slots, read_slots
from ....values import Value
from ..document import EXTENSION, Json
from ..object_model import texture_infos
from ..properties import FLAGS, TRS, UNSAMPLED
from ..read_only_properties import value_at
from ..references import CAMERAS, LIGHTS, MATERIALS, references
from ..subjects import unlisted_extensions
from .hierarchy import keep_identity
from .ordering import array_at, reorder

STRENGTH = "KHR_materials_emissive_strength"


def used_slots(asset: Asset) -> set[int]:
    graphs = [graph for graph in asset.graphs if graph]
    return {s for g in graphs for find in (read_slots, changed_slots) for s in find(g, asset.scene)}


def arrange_members(
    root: Json,
    source: Json,
    asset: Asset,
    used: set[int],
    exported: Mapping[str, Sequence[Sequence[int]]],
) -> None:
    """`exported` has, by collection and by the asset's index, the items that each has become.
    The nodes are in order already.
    """
    pointers = asset.scene.pointers
    paths = [pointers[slot] for slot in used]
    named = {(r.collection, r.member) for graph in asset.graphs if graph for r in references(graph)}
    for collection in (MATERIALS, CAMERAS, LIGHTS):
        places, twins, taken = list[int | Json](), dict[int, int](), set[int]()
        own = value_at(source, collection) or []
        prefix = f"{collection}/"
        in_use = {p.removeprefix(prefix).partition("/")[0] for p in paths if p.startswith(prefix)}
        is_used = [str(index) in in_use for index in range(len(own))]
        if not (
            any(is_used)
            or any(kind == collection for kind, _ in named)
            or value_at(root, collection)
        ):
            continue
        for index, item in enumerate(own):
            copies = [each for each in exported[collection][index] if each not in taken]
            taken.update(copies)
            places.append(copies[0] if copies else _untextured(item))
            twins |= dict.fromkeys(copies[1:], *copies[:1]) if is_used[index] and copies else {}
        reorder(root, collection, places, twins)
        for item, mine in zip(array_at(root, collection), own, strict=False):
            keep_identity(item, mine, item.get("name"))
    for collection, key in (("/meshes", "mesh"), ("/skins", "skin")):
        _arrange_by_users(root, source, collection, key, any(k == collection for k, _ in named))
    if any(kind == "/skins" for kind, _ in named):
        _restore_skins(root, source)


def write_values(
    root: Json,
    source: Json,
    scene: SceneModel,
    used: set[int],
    values: Sequence[Value],
    known: Collection[int],
) -> None:
    """The nodes' transforms and flags, and all that the graphs use. Of a slot that is not `known`
    to match the host's scene, the exporter's value stands, if it gave one.
    """
    for index, (node, own) in enumerate(zip(root["nodes"], scene.nodes, strict=False)):
        for key in TRS:
            node.pop(key, None)
        if own.basis:
            node["matrix"] = list(scene.matrices.local(index, values))
        for slot, (key, (_, default)) in enumerate(
            () if own.basis else TRS.items(), own.translation
        ):
            if values[slot] != default:
                node[key] = list(values[slot])
    hidden = {slot for flag in scene.flags.values() for slot in flag.values() if not values[slot]}
    for slot in sorted(used | hidden):
        pointer = scene.pointers[slot]
        is_transform = pointer.startswith("/nodes/") and pointer.split("/", 3)[3] in TRS
        if scene.stored[pointer].mutable and not is_transform:
            _put(root, source, scene, pointer, values, slot in known)


def add_animations(root: Json, source: Json, free: int | None) -> None:
    """Put the asset's animations before the exported ones. If the asset has a buffer, `free` is
    the index of an unused accessor whose buffer view holds it.
    """
    others = root.get("animations", [])
    own, moved = deepcopy(source.get("animations", [])), dict[int, int]()
    if free is not None:
        accessors = root["accessors"]
        view = accessors[free]["bufferView"]
        for index, accessor in enumerate(source["accessors"]):
            if "bufferView" in accessor:
                start = source["bufferViews"][accessor["bufferView"]]["byteOffset"]
                moved[index] = len(accessors) if moved else free
                item = accessor | {"bufferView": view, "byteOffset": start}
                accessors[moved[index] : moved[index] + 1] = [item]
    while own and UNSAMPLED in own[-1]:
        own.pop()
    for sampler in (each for animation in own for each in animation.get("samplers", ())):
        sampler["input"], sampler["output"] = moved[sampler["input"]], moved[sampler["output"]]
    # An Action that is no longer there keeps its place with a copy of another animation.
    root["animations"] = [
        each if UNSAMPLED not in each else own[-1] | {"name": "Unused"} for each in own
    ] + others


def add_graphs(root: Json, source: Json, asset: Asset, graphs: list[Json]) -> None:
    """Also tidies the file, and lists its extensions."""
    extension = {**source["extensions"][EXTENSION], "graphs": graphs, "graph": asset.default_graph}
    root.setdefault("extensions", {})[EXTENSION] = extension
    if "extras" in source:
        keep_identity(root, {"extras": source["extras"]}, None)
    if "copyright" in source["asset"]:
        root["asset"].setdefault("copyright", source["asset"]["copyright"])
    for key in [key for key, part in root.items() if part == []]:
        del root[key]
    if not value_at(root, LIGHTS):
        root["extensions"].pop("KHR_lights_punctual", None)
    present = _extensions_in(root) | set(unlisted_extensions({**root, "extensionsUsed": []}))
    # Quantization has no object of its own, and a flag is there for every node once it is listed.
    present |= {"KHR_mesh_quantization", *FLAGS.values()} & set(root.get("extensionsUsed", ()))
    present |= {name for name in FLAGS.values() if name in (source.get("extensionsUsed") or ())}
    root["extensionsUsed"] = sorted(present)
    ours = {EXTENSION, *FLAGS.values()} & set(source.get("extensionsRequired") or ())
    if required := sorted(present & {*root.pop("extensionsRequired", ()), *ours}):
        root["extensionsRequired"] = required


def _extensions_in(value: Any) -> set[str]:
    if isinstance(value, list):
        return {name for item in value if isinstance(item, dict) for name in _extensions_in(item)}
    if not isinstance(value, dict):
        return set()
    found = set(value["extensions"]) if isinstance(value.get("extensions"), dict) else set()
    return found.union(*(_extensions_in(part) for key, part in value.items() if key != "extras"))


def _untextured(item: Json) -> Json:
    """A stand-in for what the host has not exported. Its textures are gone."""
    item = deepcopy(item)
    for pointer, _ in list(texture_infos(item, "")):
        within, _, key = pointer.rpartition("/")
        del value_at(item, within)[key]
    return item


def _arrange_by_users(root: Json, source: Json, collection: str, key: str, is_named: bool) -> None:
    """Meshes and skins have no stand-ins, so they keep their indices only while all are there."""
    pairs = zip(source.get("nodes", ()), root["nodes"], strict=False)
    found = {
        own[key]: node[key] for own, node in reversed(list(pairs)) if key in own and key in node
    }
    places = [
        found[index] for index in range(len(value_at(source, collection) or ())) if index in found
    ]
    if len(set(places)) == len(value_at(source, collection) or ()):
        reorder(root, collection, places)
    elif is_named:
        why = f"The graph reads {collection}, and the export does not have all that the asset had."
        raise error("not-exported", why, collection)


def _restore_skins(root: Json, source: Json) -> None:
    for index, (skin, own) in enumerate(zip(root["skins"], source.get("skins", ()), strict=False)):
        if skin["joints"] != own.get("joints"):
            why = f"The graph reads skins, and skin {index} would not keep its joints."
            raise error("not-exported", why, f"/skins/{index}")
        skin.update({key: own[key] for key in ("skeleton", "name") if key in own})


def _put(
    root: Json,
    source: Json,
    scene: SceneModel,
    pointer: str,
    values: Sequence[Value],
    is_known: bool,
) -> None:
    *within, key = pointer.split("/")[1:]
    value, owner = values[scene.stored[pointer].slot], root
    if within[-1] == "weights":
        node = root["nodes"][int(within[1])]
        targets = value_at(root, f"/meshes/{node.get('mesh')}/primitives/0/targets") or ()
        slots = [scene.stored.get(f"/nodes/{within[1]}/weights/{i}") for i in range(len(targets))]
        if int(key) < len(targets):
            node["weights"] = [values[each.slot] if each else 0.0 for each in slots]
        return
    for name in within:
        if isinstance(owner, list):
            owner = owner[int(name)]
        elif name not in owner and (
            name.endswith("Texture") or name in ("spot", "perspective", "orthographic")
        ):
            return  # The check of the finished file names the node that needs it, if one does.
        else:
            owner = owner.setdefault(name, {})
    parts = value if isinstance(value, tuple) else (value,)
    if (is_known or key not in owner) and all(map(isfinite, parts)):
        owner[key] = list(value) if isinstance(value, tuple) else value
    if key == "emissiveFactor" and is_known:
        strength = scene.stored.get(f"/{'/'.join(within)}/extensions/{STRENGTH}/emissiveStrength")
        extensions = owner.setdefault("extensions", {})
        extensions[STRENGTH] = {"emissiveStrength": values[strength.slot]} if strength else None
        owner["extensions"] = {name: each for name, each in extensions.items() if each is not None}
        if not owner["extensions"]:
            del owner["extensions"]


def check_pointers(asset: Asset, exported: SceneModel) -> None:
    """Raises FlowgraphError if a property that a node names has not come through."""
    for graph in filter(None, asset.graphs):
        for node, collection, _, pointer in references(graph):
            if (
                collection != "/animations"
                and asset.scene.find(pointer)
                and not exported.find(pointer)
            ):
                why = f"The export lacks {quote(pointer)}, which {graph.describe(node)} uses."
                raise error("not-exported", why, graph.locate(node))
