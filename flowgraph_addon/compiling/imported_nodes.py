"""Brings an import's record up to date with what the user has deleted and renamed since."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from bpy.types import Key, Object, ShapeKey
from mathutils import Vector

from ..scene_map.coordinates import TOLERANCE, rest_of
from ..scene_map.model import MappedNode, SceneMap
from ..scene_map.named_items import NamedItem
from .scopes import Scopes


def follow_edits(record: SceneMap, scopes: Scopes, names: Sequence[str | None]) -> list[int]:
    """Make a record's nodes name only what exists, as it is named now. Return those now gone.

    `names` are those of the file's nodes.
    """
    present = scopes[record.instance].uids
    had_object = [bool(each.parts or each.carrier or each.bone) for each in record.nodes]
    rigs: dict[int, list[MappedNode]] = defaultdict(list)
    for node in record.nodes:
        node.instance = record.instance
        node.parts = [each for each in node.parts if each in present]
        node.carrier = node.carrier if node.carrier in present else 0
        if node.bone:
            rigs[node.carrier].append(node)
    for uid, nodes in rigs.items():
        _find_bones(scopes.blocks.get(uid), nodes)
    _drop_remapped(record, scopes, names)
    record.root = record.root if record.root in present else 0
    return [i for i, node in enumerate(record.nodes) if had_object[i] and not node.object]


def _drop_remapped(record: SceneMap, scopes: Scopes, names: Sequence[str | None]) -> None:
    """Where Remap Users has given several nodes one object, leave it to the one of its name."""
    sharing: dict[tuple[int, str], list[int]] = defaultdict(list)
    for index, node in enumerate(record.nodes):
        if uid := node.object:
            sharing[uid, node.bone.name if node.bone else ""].append(index)
    for (uid, _), indices in (each for each in sharing.items() if len(each[1]) > 1):
        name = scopes.blocks.get(uid).name
        kept = next((each for each in indices if names[each] == name), indices[0])
        for node in (record.nodes[each] for each in indices if each != kept):
            node.carrier, node.parts, node.bone = 0, [], None


def exported_shape_keys(keys: Key) -> list[ShapeKey]:
    """Return the shape keys of which the exporter makes morph targets."""
    return [each for each in keys.key_blocks[1:] if not each.mute and each.relative_key != each]


def find_morphs(keys: Key, imported: Sequence[NamedItem | None]) -> list[NamedItem | None]:
    """Return the shape key of each imported morph target, followed by those that are new."""
    names = keys.key_blocks.keys()
    exported = [each.name for each in exported_shape_keys(keys)]
    found = _find_names(imported, names, lambda _position, _name: False)
    ordered = [*(each if each in exported else None for each in found)]
    ordered += [each for each in exported if each not in found]
    return [NamedItem.of(keys, "key_blocks", each) if each else None for each in ordered]


def _find_bones(armature: Object | None, nodes: list[MappedNode]) -> None:
    bones = {each.name: each for each in armature.pose.bones} if armature and armature.pose else {}

    def is_in_place(position: int, name: str) -> bool:
        rest = nodes[position].rest
        return bool(
            rest and (rest_of(bones[name]).translation - Vector(rest[0])).length < TOLERANCE
        )

    positions = {name: position for position, name in enumerate(bones)}
    names = _find_names([each.bone for each in nodes], list(bones), is_in_place)
    for node, name in zip(nodes, names, strict=True):
        node.bone = NamedItem("pose.bones", name, positions[name], len(bones)) if name else None
        node.carrier = node.carrier if name else 0


def _find_names(
    items: Sequence[NamedItem | None], names: list[str], is_alike: Callable[[int, str], bool]
) -> list[str | None]:
    """Return the name that each item has now.

    One whose name is gone is taken to be renamed if a new name is alike, or is at its position
    among as many as there were.
    """
    existing = set(names)
    found = [each.name if each and each.name in existing else None for each in items]
    new = dict.fromkeys(each for each in names if each not in set(found)) if None in found else {}
    for position, item in enumerate(items):
        if item and found[position] is None:
            same = [names[item.position]] if len(names) == item.siblings else []
            alike = [each for each in (*same, *new) if each in new and is_alike(position, each)]
            if name := next((each for each in (*alike, *same) if each in new), None):
                found[position] = name
                del new[name]
    return found
