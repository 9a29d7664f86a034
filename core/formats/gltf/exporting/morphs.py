"""Gives exported meshes the morph targets that a graph or its animations count on, in its order."""

from ....diagnostics import error
from ....scene.model import NODES
from ..document import Json, dig
from .matches import GraphScene
from .ordering import channel_targets


def arrange_morphs(root: Json, scene: GraphScene) -> None:
    """Raises FlowgraphError where the export lacks targets that the graph uses."""
    stored = scene.asset.scene.stored
    animated = {slot for each in scene.asset.scene.animations.values() for slot in each.slots}
    for index, match in enumerate(scene.nodes):
        slots = [stored[f"{NODES}/{index}/weights/{k}"].slot for k in range(len(match.morphs))]
        is_used = not scene.used.isdisjoint(slots)
        if not is_used and animated.isdisjoint(slots):
            continue
        holders = (root["nodes"][each] for each in scene.contents.get(index, ()))
        for mesh in {each["mesh"] for each in holders if "mesh" in each}:
            if is_used or dig(root["meshes"][mesh], "extras/targetNames"):
                _arrange(root, mesh, list(match.morphs), scene.node_name(index))


def morph_holders(root: Json, scene: GraphScene) -> dict[int, list[int]]:
    """Return, for each node with morph targets, the file's nodes that have its mesh."""
    morphing = (index for index, each in enumerate(scene.nodes) if each.morphs)
    nodes = root["nodes"]
    found = {i: [n for n in scene.contents.get(i, ()) if "mesh" in nodes[n]] for i in morphing}
    return {index: holders for index, holders in found.items() if holders}


def _arrange(root: Json, index: int, wanted: list[str | None], name: str) -> None:
    mesh = root["meshes"][index]
    present = dig(mesh, "extras/targetNames") or []
    if not set(present).issuperset(filter(None, wanted)):
        why = f"The graph plays the shape keys of {name}, and the export has left them out."
        raise error("not-exported", f"{why} Turn Apply Modifiers off, and Shape Keys on.")
    if present == [each or "" for each in wanted]:
        return
    users = {i for i, each in enumerate(root["nodes"]) if each.get("mesh") == index}
    if any(t["path"] == "weights" and t.get("node") in users for t in channel_targets(root)):
        why = f"The shape keys of {name} have been reordered or deleted since the import"
        raise error("not-exported", f"{why}, and both the graph and another Action play them.")
    order = [present.index(each) if each else None for each in wanted]
    for primitive in mesh["primitives"]:
        count = root["accessors"][primitive["attributes"]["POSITION"]]["count"]
        old = primitive.get("targets", [])
        primitive["targets"] = [_still(root, count) if k is None else old[k] for k in order]
    weights = mesh.get("weights") or [0.0] * len(present)
    mesh["weights"] = [0.0 if k is None else weights[k] for k in order]
    mesh.setdefault("extras", {})["targetNames"] = [each or "" for each in wanted]


def _still(root: Json, count: int) -> Json:
    """Return a morph target that moves nothing. An accessor without data is all zeros."""
    bounds = {"min": [0, 0, 0], "max": [0, 0, 0]}
    root["accessors"].append({"componentType": 5126, "type": "VEC3", "count": count, **bounds})
    return {"POSITION": len(root["accessors"]) - 1}
