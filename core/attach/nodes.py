"""Gives the target's nodes the hierarchy and the transforms that the graphs rely on."""

from collections.abc import Iterator

from ..diagnostics import Diagnostic
from ..formats.gltf.bounds import bounds_of
from ..formats.gltf.document import Json, dig
from ..formats.gltf.exporting.matches import MISSING
from ..formats.gltf.exporting.ordering import channel_targets
from ..formats.gltf.properties import TRS
from ..maths import matrix
from ..scene.model import NODES
from .binding import NameBinding
from .refusals import Remedy, refusal
from .scene_file import LIGHT, enclosing, extent, is_inside, is_near, is_same_box

TRANSFORM_KEYS = ("matrix", *TRS)
INSTANCING = "EXT_mesh_gpu_instancing"


def lost_nodes(binding: NameBinding) -> Iterator[Diagnostic]:
    """Yield a refusal for each node that the graphs affect, and that is gone, merged or moved."""
    source, target, nodes = binding.source, binding.target, binding.nodes
    active = binding.active_nodes
    active_there = {nodes[each] for each in active}
    joints = _joints(source.root)
    joints_there = _joints(target.root)
    for node, other in enumerate(nodes):
        above = [each for each in source.model.ancestry(node) if each in active]
        is_needed = bool(above) or binding.scene.names(NODES, node)
        own, what = source.nodes[node], None
        if other == MISSING:
            if is_needed and not _can_be_added(binding, node, joints):
                what = "has been removed, renamed or merged into another"
        elif above and node in binding.lost_meshes:
            what = "has lost its mesh"
        elif above and node in binding.grown_meshes:
            what = "has had other meshes merged into its own"
        elif above and _equipment(own) - _equipment(target.nodes[other]):
            what = "has lost its camera or its light"
        elif above and node in joints and other not in joints_there:
            what = "is no longer a joint"
        elif above and (node in source.model.shown) != (other in target.model.shown):
            what = "is in another scene"
        elif [each for each in target.model.ancestry(other) if each in active_there] != [
            nodes[each] for each in above
        ]:
            what = "has been moved to another parent"
        if what:
            remedy = Remedy.NODES if source.name(node) else Remedy.NAME
            yield refusal(f"The {source.label(NODES, node)} {what}.", remedy, f"{NODES}/{node}")


def _joints(root: Json) -> set[int]:
    return {joint for skin in root.get("skins", ()) for joint in skin.get("joints", ())}


def _equipment(node: Json) -> set[str]:
    return {key for key in ("camera", LIGHT) if dig(node, key) is not None}


def _can_be_added(binding: NameBinding, node: int, joints: set[int]) -> bool:
    """Whether a missing node is an empty, in a branch of which nothing is left or was shown."""
    source = binding.source
    for above in source.model.ancestry(node):
        if binding.nodes[above] != MISSING:
            break
        top = above
    return not any(
        binding.nodes[each] != MISSING
        or each in joints
        or "mesh" in source.nodes[each]
        or _equipment(source.nodes[each])
        for each in source.model.subtree(top)
    )


def fit_transforms(binding: NameBinding) -> Iterator[Diagnostic]:
    """Give back each transform that the graphs use, and yield a refusal where that cannot be."""
    source, target, model = binding.source, binding.target, binding.scene.asset.scene
    pointers = (model.pointers[slot].split("/") for slot in binding.scene.used)
    used = {int(each[2]) for each in pointers if each[1] == "nodes" and each[3] in TRS}
    for node in sorted(each for each in used if binding.nodes[each] != MISSING):
        other = binding.nodes[node]
        if not is_near(source.local(node), target.local(other)):
            if (correction := _dequantisation(binding, node)) is None:
                what = f"The {source.label(NODES, node)} has another transform."
                yield refusal(what, Remedy.NODES, f"{NODES}/{node}")
                continue
            holder = _add_node(target.root, correction, other)
            _move_mesh(target.root, other, holder)
            binding.scene.contents[node] = [holder]
        for key in TRANSFORM_KEYS:
            target.nodes[other].pop(key, None)
        target.nodes[other].update(_transform(source.nodes[node]))


def _dequantisation(binding: NameBinding, node: int) -> Json | None:
    """Return the transform that quantising has multiplied into a leaf's own, if it has."""
    source, target, other = binding.source, binding.target, binding.nodes[node]
    if binding.scene.contents.get(node) != [other] or target.model.children[other]:
        return None
    if not target.is_quantised(other):
        return None
    box, quantised = bounds_of(source.root, node), bounds_of(target.root, other)
    own, merged = source.local(node), target.local(other)
    inverse, has_inverse = matrix.inverse(own)
    if has_inverse:
        left = matrix.multiply(inverse, merged)
        offset, scale = left[12:15], left[0]
    else:  # A scale of zero has wiped it out, so only the mesh's box can tell.
        scale = extent(box) / (extent(quantised) or 1.0)
        ends = zip(*box, *quantised, strict=True)
        offset = tuple((a + b - scale * (c + d)) / 2 for a, b, c, d in ends)
    correction = matrix.compose(offset, (0.0, 0.0, 0.0, 1.0), (scale,) * 3)
    corrected = enclosing([(quantised, correction)])
    expected = enclosing([(quantised, left)]) if has_inverse else box
    if not (scale > 0 and is_same_box(expected, corrected) and is_inside(corrected, box)):
        return None
    return {"translation": list(offset), "scale": [scale] * 3}


def restore_empties(binding: NameBinding) -> None:
    """Add the empty nodes that the graphs name and that have been pruned."""
    source, root, nodes = binding.source, binding.target.root, binding.nodes
    missing = (i for i, other in enumerate(nodes) if other == MISSING)
    for named in [each for each in missing if binding.scene.names(NODES, each)]:
        for node in reversed(list(source.model.ancestry(named))):
            if nodes[node] != MISSING or _has_kept_child(binding, node):
                continue
            own, parent = source.nodes[node], source.model.nodes[node].parent
            made = _transform(own) | ({"name": own["name"]} if "name" in own else {})
            nodes[node] = _add_node(root, made, None if parent is None else nodes[parent])
            if parent is None and node in source.model.shown and root.get("scenes"):
                root["scenes"][root.get("scene", 0)].setdefault("nodes", []).append(nodes[node])
            binding.restored.append(source.label(NODES, node))


def _has_kept_child(binding: NameBinding, node: int) -> bool:
    return any(binding.nodes[each] != MISSING for each in binding.source.model.subtree(node))


def return_skinned_meshes(binding: NameBinding) -> None:
    """Move each skinned mesh back from a holder, whose transform skinning ignores anyway."""
    root = binding.target.root
    for node, (holder, *others) in binding.scene.contents.items():
        owner = binding.nodes[node]
        if holder != owner and not others and "skin" in root["nodes"][holder]:
            _move_mesh(root, holder, owner)
            binding.scene.contents[node] = [owner]


def _transform(node: Json) -> Json:
    return {key: node[key] for key in TRANSFORM_KEYS if key in node}


def _add_node(root: Json, node: Json, parent: int | None) -> int:
    nodes = root.setdefault("nodes", [])
    nodes.append(node)
    if parent is not None:
        nodes[parent].setdefault("children", []).append(len(nodes) - 1)
    return len(nodes) - 1


def _move_mesh(root: Json, old: int, new: int) -> None:
    giver, taker = root["nodes"][old], root["nodes"][new]
    taker.update({key: giver.pop(key) for key in ("mesh", "skin", "weights") if key in giver})
    if INSTANCING in giver.get("extensions", ()):
        taker.setdefault("extensions", {})[INSTANCING] = giver["extensions"].pop(INSTANCING)
    for each in channel_targets(root):
        if each.get("node") == old and each.get("path") == "weights":
            each["node"] = new
