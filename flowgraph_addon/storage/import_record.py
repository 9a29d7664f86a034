"""Which data-block each index of an imported file meant. docs/architecture.md has the format."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from bpy.types import ID

from ...core.formats.gltf.document import Json
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ...core.scene.hierarchy import ancestry
from ...core.scene.model import ANIMATIONS, NODES, SceneModel
from ..scene_map.blocks import Blocks
from ..scene_map.model import IDENTITY, MappedAnimation, MappedMember, MappedNode, Role, SceneMap
from ..scene_map.named_items import NamedItem
from .stored import FORMAT, StoredAsset

KEYS = {LIGHTS: "lights", CAMERAS: "cameras"}
AXES = ("after", "before", "offset", "rest")
MORPHS = ("targets",)
Holder = tuple[int | None, tuple[object, ...]]
"""The object of a node's record, and its bone."""


def read_record(stored: StoredAsset, model: SceneModel | None = None) -> SceneMap:
    """Return the scene map as it was at the import. A data-block that is gone has the id 0.

    `model` is that of the stored source. Giving it saves reading the source.
    """
    layout = json.loads(stored.layout)
    uids = _uids(stored)
    names = (model or stored.load_source().scene).names

    def blocks(positions: Sequence[int]) -> list[int]:
        return [uids[each] for each in positions]

    record = SceneMap(
        root=0 if layout["root"] is None else uids[layout["root"]],
        unit=layout["unit"],
        lighting=layout["lighting"],
        fps=layout.get("fps", 0.0),
        is_attached=layout.get("attached", False),
        imported_digests=frozenset(layout.get("imported", ())),
        nodes=[_node(each, uids) for each in layout["nodes"]],
    )
    for spacer in (index for each in layout["nodes"] for index in each.get("spacers", ())):
        record.nodes[spacer].role = Role.OFFSET
    materials = layout["materials"]
    record.members[MATERIALS] = [MappedMember(blocks(m["blocks"]), m["alpha"]) for m in materials]
    for collection, key in KEYS.items():
        found = (layout[key].get(str(index), ()) for index in range(len(names[collection])))
        record.members[collection] = [MappedMember(blocks(each)) for each in found]
    users = layout.get("users", {})
    record.animations = [
        MappedAnimation(blocks(actions), blocks(users.get(str(index), ())), str(index) not in users)
        for index, actions in enumerate(layout["animations"])
    ]
    return record


def nodes_with(stored: StoredAsset, keys: Sequence[str]) -> list[MappedNode]:
    """Return the imported nodes that have `AXES` other than their objects', or `MORPHS`."""
    entries = json.loads(stored.layout)["nodes"] if stored.format <= FORMAT else ()
    found = [each for each in entries if not each.keys().isdisjoint(keys)]
    uids = _uids(stored) if found else []
    return [_node(each, uids) for each in found]


def skins_with_parents(
    stored: StoredAsset, blocks: Blocks
) -> Iterator[tuple[MappedNode, MappedNode]]:
    """Yield the skinned meshes that the file has in another branch than their armatures.

    Each comes with its parent in the file.
    """
    entries = json.loads(stored.layout)["nodes"] if stored.format <= FORMAT else ()
    skins = [index for index, each in enumerate(entries) if each["parts"] and "object" not in each]
    nodes, uids = (stored.load_source().scene.nodes, _uids(stored)) if skins else ([], [])
    objects = ((i, e) for i, e in enumerate(entries if skins else ()) if "bone" not in e)
    indices = {uids[each["object"]]: index for index, each in objects if "object" in each}
    for index in skins:
        skin, parent = _node(entries[index], uids), nodes[index].parent
        rig = getattr(blocks.get(skin.object), "parent", None)
        above = ancestry(nodes, indices.get(rig.session_uid) if rig else None)
        if parent is not None and parent not in above:
            yield skin, _node(entries[parent], uids)


def _uids(stored: StoredAsset) -> list[int]:
    return [each.id.session_uid if each.id else 0 for each in stored.blocks]


def bind(stored: StoredAsset, choices: Sequence[tuple[str, ID | None, str]]) -> None:
    """Store which data-block, and which bone of it, each of some pointers is to stand for."""
    layout = json.loads(stored.layout)
    positions = {each.id: position for position, each in enumerate(stored.blocks)}
    holders: dict[Holder, set[int]] = defaultdict(set)
    for index, entry in enumerate(layout["nodes"]):
        holders[_holder(entry)].add(index)
    for pointer, block, bone in choices:
        if block and block not in positions:
            positions[block] = len(stored.blocks)
            stored.blocks.add().id = block
        collection, _, key = pointer.rpartition("/")
        blocks = [positions[block]] if block else []
        if collection == NODES:
            _bind_node(layout, int(key), blocks, block and bone and _bone(block, bone), holders)
        elif collection == MATERIALS:
            layout["materials"][int(key)] = {"blocks": blocks, "alpha": None}
        elif collection == ANIMATIONS:
            layout["animations"][int(key)] = blocks
            layout.setdefault("users", {})[key] = []
        else:
            layout[KEYS[collection]][key] = blocks
    stored.layout = json.dumps(layout)
    stored.revise()


def _bone(armature: ID, name: str) -> list[object]:
    return list(NamedItem.of(armature, "pose.bones", name))


def _holder(entry: Json) -> Holder:
    return entry.get("object"), tuple(entry.get("bone") or ())


def _bind_node(
    layout: Json, index: int, blocks: list[int], bone: Any, holders: dict[Holder, set[int]]
) -> None:
    """Make an object or bone a node's, and no other node's. `holders` has the nodes of each."""
    nodes, old = layout["nodes"], layout["nodes"][index].get("object")
    holders[_holder(nodes[index])].discard(index)
    entry: Json = {"parts": [], "own": True}
    if blocks:
        entry |= {"object": blocks[0], **({"bone": bone} if bone else {"parts": blocks})}
        for other in holders[_holder(entry)]:
            nodes[other] = {"parts": [], "own": True}
        holders[_holder(entry)] = {index}
        for users in layout.get("users", {}).values():
            users[:] = [blocks[0] if each == old else each for each in users]
    nodes[index] = entry


def _node(entry: Json, uids: list[int]) -> MappedNode:
    is_imported = not entry.get("own") and bool(entry["parts"] or "object" in entry)
    rest = entry.get("rest")
    return MappedNode(
        Role.IMPORTED if is_imported else Role.OWN,
        parts=[uids[each] for each in entry["parts"]],
        carrier=uids[entry["object"]] if "object" in entry else 0,
        bone=NamedItem(*entry["bone"]) if "bone" in entry else None,
        after=tuple(entry.get("after", IDENTITY)),
        before=tuple(entry.get("before", IDENTITY)),
        rest=rest and (tuple(rest[0]), tuple(rest[1])),
        offset=entry.get("offset", 0.0),
        morphs=[each and NamedItem(*each) for each in entry.get("targets", ())],
        follows_hide_render=is_imported,
    )
