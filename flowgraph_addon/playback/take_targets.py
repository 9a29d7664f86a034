"""Keeps a take pointing at the same objects when the scene's behaviours change.

Their program is numbered afresh each time, and the objects in two instances have the same name. So
a take stores the names of the data-blocks behind each node, material or light that it mentions.
"""

import json
from collections.abc import Iterator

import bpy

from ...core.diagnostics import error, quote
from ...core.formats.gltf.references import OWNER
from ...core.runtime.inputs import MOUSE_KINDS
from ...core.scenario import Scenario
from ...core.scenario.reading import ScenarioEntry
from ...core.scene.model import NODES
from ..compiling.program import Program
from ..scene_map.blocks import Blocks

FORMAT = 1
AT_NODE = ("select", "hover", *MOUSE_KINDS)
BlockNames = tuple[str, ...]
"""For a node: a bone's name or an empty text, then the names of its object and of its instancers.
For a material or the like: its collection, its name, then the nodes that have it to themselves."""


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
    return json.dumps({"format": FORMAT, "targets": found})


def renumber(take: Scenario, described: str, program: Program, blocks: Blocks) -> None:
    """Give a take's inputs a program's indices, and drop those that it has no use for.

    Raises FlowgraphError if one is for an object that has been renamed or deleted.
    """
    targets = _read(described)
    owners = {names: owner for owner, names in _names(program, blocks)}
    inputs, take.inputs = take.inputs, []
    for entry in inputs:
        if (names := targets.get(_label(entry) or "")) is None:
            take.inputs.append(entry)
            continue
        owner, kind = owners.get(tuple(names)), entry.kind
        if kind in AT_NODE:
            if lost := [each for each in names[1:] if not owner and each not in bpy.data.objects]:
                why = f"The take needs the object {quote(lost[0])}, which is renamed or deleted."
                raise error("scenario", why)
            target: int | str | None = int(owner.rpartition("/")[2]) if owner else None
            is_useful = owner is not None or kind != "select"
        else:
            target = OWNER.sub(owner or "", entry.json[kind], count=1)
            is_useful = target in program.model.stored
        if is_useful:
            take.inputs.append(entry._replace(json={**entry.json, kind: target}))


def objects_by_index(described: str) -> dict[int, str]:
    """Return a name for each node that a take can tell only by its index."""
    targets = _read(described)
    return {int(k): " / ".join(names[:0:-1]) for k, names in targets.items() if k.isdecimal()}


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
        nodes[index] = (bone, *(each.name for each in blocks.all([uid, *instance])))
        yield f"{NODES}/{index}", nodes[index]
    for collection, members in program.scene_map.members.items():
        for index, member in enumerate(members):
            if own := [each.name for each in blocks.all(member.blocks)]:
                users = (name for user in member.users for name in nodes.get(user, ()))
                yield f"{collection}/{index}", (collection, *own, *users)
