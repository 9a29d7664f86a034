"""Gives an exported file the asset's nodes: their indices, parents and names."""

import re
from collections.abc import Collection, Sequence
from math import isclose
from typing import NamedTuple

from ....scene.model import SceneModel
from ....values import as_int
from ..document import Json, dig
from ..properties import TRS
from .ordering import channel_targets, reorder

CONTENT = ("mesh", "skin", "weights", "camera")
NUMBERED = re.compile(r"\.\d{3}\Z")


class Counterpart(NamedTuple):
    """What one of the asset's nodes has become in the exported file."""

    carrier: int | None = None
    """The node that has its transform."""
    parts: Sequence[int] = ()
    """The nodes that the host had to move its content to."""
    frame: Json = {}  # noqa: RUF012
    """The carrier's transform relative to the asset's node."""
    is_deleted: bool = False


def arrange_nodes(
    root: Json,
    source: Json,
    scene: SceneModel,
    counterparts: Sequence[Counterpart],
    wrappers: Sequence[int],
    home: int,
    unit: float,
) -> None:
    """`wrappers` are exported nodes above all of the asset's, innermost first. `home` is the
    exported scene, whose unit is that many metres. Transforms are left to the caller.
    """
    nodes, places, twins = root.setdefault("nodes", []), list[int | Json](), dict[int, int | None]()
    _detach(root, {each.carrier for each in counterparts})
    for own, (carrier, parts, frame, _) in zip(source.get("nodes", ()), counterparts, strict=True):
        if carrier is None or frame:
            places.append({})
            continue
        places.append(carrier)
        for part in parts:
            if "mesh" in own and _gives_way(nodes[part], nodes[carrier]):
                nodes[carrier] |= {
                    key: nodes[part].pop(key) for key in CONTENT if key in nodes[part]
                }
                twins |= {} if nodes[part].get("children") else {part: carrier}
    _detach(root, twins)
    pinned = {each.get("node") for each in channel_targets(root)}
    pinned |= {skin.get("skeleton") for skin in root.get("skins", ())}
    plain = [index for index in wrappers if _is_identity(nodes[index]) and index not in pinned]
    for wrapper in plain:
        _dissolve(root, wrapper)
    moved = reorder(root, "/nodes", places, twins | dict.fromkeys(plain))
    for index, (own, counterpart) in enumerate(
        zip(source.get("nodes", ()), counterparts, strict=True)
    ):
        node = named = nodes[index]
        if counterpart.carrier is not None and counterpart.frame:
            named = nodes[moved[counterpart.carrier]]
            for key in TRS:
                named.pop(key, None)
            named.update(counterpart.frame)
            node["children"] = [moved[counterpart.carrier]]
        keep_identity(node, own, named.get("name"))
        node["children"] = [*map(int, own.get("children", ())), *node.get("children", ())]
    above = next((nodes[moved[each]] for each in wrappers if each not in plain), None)
    _fill_scenes(root, source, _roots(source, scene, counterparts), above, home, unit)
    for node in nodes:
        if not node.get("children", True):
            del node["children"]


def keep_identity(item: Json, own: Json, name: str | None) -> None:
    """The asset's extras and, unless the user has given another, its name. A host numbers names
    to keep them apart, and cuts long ones.
    """
    old = own.get("name")
    is_same = isinstance(old, str) and old[:59] == NUMBERED.sub("", name or "")[:59]
    if name := old if is_same or not name else name:
        item["name"] = name
    if "extras" in own:
        both = isinstance(own["extras"], dict) and isinstance(item.get("extras"), dict)
        item["extras"] = own["extras"] | item["extras"] if both else own["extras"]


def _gives_way(part: Json, carrier: Json) -> bool:
    is_free = "mesh" in part and "mesh" not in carrier
    return is_free and ("skin" in part or _is_identity(part))


def _is_identity(node: Json) -> bool:
    return all(
        isclose(a, b, abs_tol=1e-6)
        for key, (_, default) in TRS.items()
        for a, b in zip(node.get(key) or default, default, strict=True)
    )


def _holders(root: Json) -> list[tuple[Json, str]]:
    holders = [(node, "children") for node in root["nodes"] if "children" in node]
    return holders + [(scene, "nodes") for scene in root.get("scenes", ()) if "nodes" in scene]


def _detach(root: Json, nodes: Collection[int | None]) -> None:
    for owner, key in _holders(root):
        owner[key] = [index for index in owner[key] if index not in nodes]


def _dissolve(root: Json, node: int) -> None:
    """Its children take its place."""
    children = root["nodes"][node].pop("children", [])
    for owner, key in _holders(root):
        owner[key] = [
            each for index in owner[key] for each in (children if index == node else [index])
        ]


def _roots(source: Json, scene: SceneModel, counterparts: Sequence[Counterpart]) -> list[int]:
    """In the file's order, and without those of which nothing is left."""
    listed = dig(
        dict(enumerate(source.get("scenes", ()))).get(as_int(source.get("scene", 0)) or 0), "nodes"
    )
    roots = dict.fromkeys([*map(int, listed or ()), *sorted(scene.shown)])
    return [
        index
        for index in roots
        if index in scene.shown and scene.nodes[index].parent is None
        if not all(counterparts[each].is_deleted for each in scene.subtree(index))
    ]


def _fill_scenes(
    root: Json, source: Json, roots: list[int], above: Json | None, home: int, unit: float
) -> None:
    nodes, scenes = root["nodes"], root["scenes"]
    if unit != 1 and roots:
        nodes.append({"name": "Metres", "scale": [unit] * 3, "children": roots})
        roots = [len(nodes) - 1]
    owner, key = (scenes[home], "nodes") if above is None else (above, "children")
    owner[key] = [*roots, *owner.get(key, ())]
    own, default = source.get("scenes", ()), as_int(source.get("scene", 0)) or 0
    if default < len(own):
        keep_identity(
            scenes[home], own[default], own[default].get("name") or scenes[home].get("name")
        )
    first = [scenes[home] if index == default else each for index, each in enumerate(own)]
    root["scenes"] = [*first, *(each for each in scenes if not any(each is x for x in first))]
    root["scene"] = next(i for i, each in enumerate(root["scenes"]) if each is scenes[home])
    for each in root["scenes"]:
        if not each.get("nodes", True):
            del each["nodes"]
