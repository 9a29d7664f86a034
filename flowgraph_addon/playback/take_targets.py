"""Keeps a take pointing at the same objects when the scene's behaviours change.

Their program is numbered afresh each time, and the objects in two instances have the same name. So
a take stores the names of the data-blocks behind each node, material or light that it mentions.
It also points to the data-blocks, to follow them when they are renamed. Nothing can point to a
bone, so a renamed one is found by where it is in the rest pose.
"""

import json
from collections.abc import Iterator
from math import dist

import bpy
from bpy.types import ID, Bone, Object

from ...core.diagnostics import Diagnostic, error, quote
from ...core.formats.gltf.references import OWNER
from ...core.runtime.inputs import MOUSE_KINDS
from ...core.scenario import Scenario
from ...core.scenario.reading import ScenarioEntry
from ...core.scene.model import NODES
from ..compiling.program import Program
from ..scene_map.blocks import Blocks
from ..scene_map.coordinates import TOLERANCE
from ..storage.takes import TakeHolder

FORMAT = 1
AT_NODE = ("select", "hover", *MOUSE_KINDS)
BlockNames = tuple[str, ...]
"""For a node: a bone's name or an empty text, then the names of its object and of its instancers.
For a material or the like: its collection, its name, then any objects that alone have it."""


def describe(take: Scenario, program: Program, blocks: Blocks) -> str:
    """Return, as JSON, what each node and member that a take mentions stands for."""
    names, model, found = dict(_names(program, blocks)), program.model, {}
    indices = {node.name: index for index, node in enumerate(model.nodes)}
    for entry in take.inputs:
        if (label := _label(entry)) is None:
            continue
        owners = [label]
        if entry.kind in AT_NODE:
            node = entry.json[entry.kind]
            owners = [f"{NODES}/{each}" for each in model.ancestry(indices.get(node, node))]
        if known := next((names[each] for each in owners if each in names), None):
            found[label] = known
    objects, bones = _objects(), {}
    for label, own in found.items():
        for position, bone in enumerate(_bones(objects.get(own[1])) if own[0] else ()):
            if bone.name == own[0]:
                bones[label] = [position, *_rest(bone)]
    return json.dumps({"format": FORMAT, "targets": found, "bones": bones})


def blocks_in(described: str, blocks: Blocks) -> dict[str, ID]:
    """Return, by name, the data-blocks that a take mentions, which was described just now."""
    wanted = {each for names in _read(described).values() for each in names[1:]}
    return {name: each for each in blocks if (name := _name(each)) in wanted}


def of_chosen(holder: TakeHolder) -> str:
    """Return the description of the chosen take, with the names that its data-blocks have now."""
    take = holder.chosen_take()
    if take is None or not (targets := _read(take.targets)):
        return ""
    now = {each.name: _name(each.object) for each in take.objects if _exists(each.object)}
    for names in targets.values():
        names[1:] = [now.get(each, each) for each in names[1:]]
    if bones := json.loads(take.targets).get("bones"):
        objects = _objects()
        for label, (position, *rest) in bones.items():
            names = targets[label]
            names[0] = _bone_name(_bones(objects.get(names[1])), names[0], position, rest)
    return json.dumps({"format": FORMAT, "targets": targets})


def renumber(take: Scenario, described: str, program: Program, blocks: Blocks) -> None:
    """Give a take's inputs a program's indices, and drop those that it has no use for.

    Raises FlowgraphError if one is for an object that is gone. A lost bone gives a warning.
    """
    targets = _read(described)
    owners = {names: owner for owner, names in _names(program, blocks)}
    objects = _objects()
    for bone, rig, *_ in dict.fromkeys(map(tuple, targets.values())):
        every = _bones(objects.get(rig))
        if bone and every and all(each.name != bone for each in every):
            what = f"the bone {quote(bone)} of {quote(rig)}"
            why = f"The take plays without its edits to {what}, which has no bone of that name now."
            program.warnings.append(Diagnostic("scenario", "warning", why))
    inputs, take.inputs = take.inputs, []
    for entry in inputs:
        if (names := targets.get(_label(entry) or "")) is None:
            take.inputs.append(entry)
            continue
        owner, kind = owners.get(tuple(names)), entry.kind
        if kind in AT_NODE:
            if not owner and (lost := [e for e in names[1:] if not _exists(objects.get(e))]):
                why = f"The take needs the object {quote(lost[0])}, which is not in the scene."
                raise error("scenario", why)
            target: int | str | None = int(owner.rpartition("/")[2]) if owner else None
            is_useful = owner is not None or kind != "select"
        else:
            target = OWNER.sub(owner or "", entry.json[kind], count=1)
            is_useful = target in program.model.stored
        if is_useful:
            take.inputs.append(entry._replace(json={**entry.json, kind: target}))


def node_names(described: str) -> dict[int | str, str]:
    """Return what to call each node, by the index or the name that a take has for it."""
    nodes = ((label, names) for label, names in _read(described).items() if _is_node(label))
    return {json.loads(label): " / ".join(filter(None, names[::-1])) for label, names in nodes}


def _is_node(label: str) -> bool:
    """Whether a label is that of a node that is clicked or hovered, and not a pointer."""
    return not label.startswith("/")


def _name(block: ID) -> str:
    """Return a name that no other data-block has, whatever its type and its library."""
    return block.name_full if isinstance(block, Object) else f"{block.id_type}:{block.name_full}"


def _objects() -> dict[str, Object]:
    return {_name(each): each for each in bpy.data.objects}


def _bones(each: Object | None) -> list[Bone]:
    return [posed.bone for posed in each.pose.bones] if each and each.pose else []


def _rest(bone: Bone) -> list[float]:
    return [*bone.head_local[:], *bone.tail_local[:]]


def _bone_name(bones: list[Bone], name: str, position: int, rest: list[float]) -> str:
    """Return the name that a bone has now. Its position decides among several in one place."""
    if any(each.name == name for each in bones):
        return name
    alike = {i: each.name for i, each in enumerate(bones) if dist(_rest(each), rest) < TOLERANCE}
    return alike.popitem()[1] if len(alike) == 1 else alike.get(position, name)


def _exists(each: ID | None) -> bool:
    """Whether there is a data-block. A deleted object lives on while a take points to it."""
    return bool(each and getattr(each, "users_collection", True))


def _read(described: str) -> dict[str, list[str]]:
    """Return the names by label; none if they were not stored, or are in a later format."""
    stored = json.loads(described) if described else {}
    return dict(stored["targets"]) if stored.get("format") == FORMAT else {}


def _label(entry: ScenarioEntry) -> str | None:
    """Return how an input names its node, or the owner of its property."""
    target = entry.json[entry.kind]
    if entry.kind in AT_NODE:
        return None if target is None else json.dumps(target)
    match = OWNER.match(target) if entry.kind == "pointer" else None
    return match[0] if match else None


def _names(program: Program, blocks: Blocks) -> Iterator[tuple[str, BlockNames]]:
    """Yield the pointer of each node and member that has data-blocks, with their names."""
    nodes: dict[int, BlockNames] = {}
    for (instance, uid, bone), index in program.scene_map.places.items():
        nodes[index] = (bone, *map(_name, blocks.all([uid, *instance])))
        yield f"{NODES}/{index}", nodes[index]
    for collection, members in program.scene_map.members.items():
        for index, member in enumerate(members):
            if own := list(map(_name, blocks.all(member.blocks))):
                users = (name for user in member.users for name in nodes.get(user, ())[1:])
                yield f"{collection}/{index}", (collection, *own, *users)
