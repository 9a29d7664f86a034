"""Builds the scene model of a glTF document."""

from collections.abc import Iterator

from ... import limits
from ...diagnostics import child, error
from ...maths.matrix import decompose
from ...scene.camera import Camera
from ...scene.hierarchy import SceneNode
from ...scene.model import SceneModel
from ...values import BOOL, FLOAT, FLOAT3, FLOAT4, FLOAT4X4, Value, convert
from .document import Json, dig, malformed, objects
from .properties import (
    COLLECTIONS,
    FLAGS,
    PHYSICS,
    TEXTURE_TRANSFORM,
    TRANSFORM,
    TRS,
    PropertyTable,
)
from .read_only_properties import ROOT, DocumentStructure

ACTIVE_CAMERA = f"{ROOT}/activeCamera"
CAMERA_SLOTS = {
    "position": FLOAT3,
    "rotation": FLOAT4,
    **{f"perspective/{name}": FLOAT for name in ("aspectRatio", "yfov", "znear", "zfar")},
    **{f"orthographic/{name}": FLOAT for name in ("xmag", "ymag", "znear", "zfar")},
}


def build_scene(structure: DocumentStructure, has_flags: bool) -> SceneModel:
    """Return a document's scene, without animations. `has_flags` gives each node all flags."""
    scene = SceneModel(structure.derive)
    for index in range(len(structure.nodes)):
        _add_node(scene, structure, index)
    scene.shown = set(scene.subtree(*structure.roots()))
    _add_weights(scene, structure)
    for collection, table in COLLECTIONS.items():
        for index, owner in enumerate(objects(structure.root, collection)):
            if collection != "nodes" or "extensions" in owner:
                _add_table(scene, owner, f"/{collection}/{index}", table)
    for index, material in enumerate(objects(structure.root, "materials")):
        for pointer, info in texture_infos(material, f"/materials/{index}"):
            if isinstance(transform := dig(info, TRANSFORM), dict):
                _add_table(scene, transform, f"{pointer}/{TRANSFORM}", TEXTURE_TRANSFORM)
    for flag, extension in FLAGS.items():
        scene.flags[flag] = _add_flag(
            scene, structure, flag, has_flags or structure.uses(extension)
        )
    for collection in (*COLLECTIONS, "meshes", "animations"):
        members = dig(structure.root, collection)
        scene.names[f"/{collection}"] = list(
            map(_name, members if isinstance(members, list) else ())
        )
    scene.camera = len(scene.initial)
    for (path, type_), value in zip(CAMERA_SLOTS.items(), Camera().slots(), strict=True):
        scene.add(f"{ACTIVE_CAMERA}/{path}", type_, value, mutable=False)
    return scene


def add_new_nodes(scene: SceneModel, structure: DocumentStructure) -> None:
    """Add the nodes that a scene's document has gained, which have no weights and no own flags."""
    known = len(scene.nodes)
    common = [flag for flag, extension in FLAGS.items() if structure.uses(extension)]
    for index in range(known, len(structure.nodes)):
        _add_node(scene, structure, index)
        for flag in common:
            pointer = f"/nodes/{index}/extensions/{FLAGS[flag]}/{flag}"
            scene.flags[flag][index] = scene.add(pointer, BOOL, True)
    for name in ("pointers", "children"):
        vars(scene).pop(name, None)
    scene.names["/nodes"] = [each.name for each in scene.nodes]
    scene.derive, scene.shown = structure.derive, set(scene.subtree(*structure.roots()))
    scene.matrices.follow_added_nodes()


def texture_infos(material: Json, pointer: str) -> Iterator[tuple[str, Json]]:
    """Yield each texture that a material or one of its extensions uses, with its pointer."""
    owners = {
        pointer: material,
        f"{pointer}/pbrMetallicRoughness": material.get("pbrMetallicRoughness"),
    }
    if isinstance(extensions := material.get("extensions"), dict):
        owners |= {child(pointer, "extensions", name): each for name, each in extensions.items()}
    for location, owner in owners.items():
        for key, info in owner.items() if isinstance(owner, dict) else ():
            if key.endswith("Texture") and isinstance(info, dict):
                yield child(location, key), info


def file_value(type_: str, given: object, location: str) -> Value:
    """Convert a value from the scene's JSON to a type, or raise FlowgraphError."""
    try:
        return convert(type_, given)
    except ValueError:
        raise malformed(location, f"a {type_}", given) from None


def _add_node(scene: SceneModel, structure: DocumentStructure, index: int) -> None:
    node, pointer, slot = structure.nodes[index], f"/nodes/{index}", len(scene.initial)
    basis = None
    if "matrix" in node:
        matrix = file_value(FLOAT4X4, node["matrix"], f"{pointer}/matrix")
        if dig(node, f"extensions/{PHYSICS}/motion") is None:
            basis = matrix[:12]
            scene.add(f"{pointer}/translation", FLOAT3, matrix[12:15])
        else:  # A body has to be able to turn.
            _add_table(scene, dict(zip(TRS, decompose(matrix), strict=True)), pointer, TRS)
    else:
        _add_table(scene, node, pointer, TRS)
    parent = structure.parents[index]
    scene.nodes.append(SceneNode(_name(node), parent, slot, basis, "mesh" in node))


def _name(member: object) -> str | None:
    name = member.get("name") if isinstance(member, dict) else None
    return name if isinstance(name, str) else None


def _add_flag(
    scene: SceneModel, structure: DocumentStructure, flag: str, everywhere: bool
) -> dict[int, int]:
    """Add a flag such as `visible` to the nodes that have it, and return their slots.

    In a file that uses the extension every node has the flag, as it does in web viewers.
    """
    slots, extension = {}, FLAGS[flag]
    for index, node in enumerate(structure.nodes):
        carrier = dig(node, f"extensions/{extension}") if "extensions" in node else None
        if everywhere or isinstance(carrier, dict):
            pointer, given = f"/nodes/{index}/extensions/{extension}/{flag}", dig(carrier, flag)
            value = True if given is None else file_value(BOOL, given, pointer)
            slots[index] = scene.add(pointer, BOOL, value)
    return slots


def _add_weights(scene: SceneModel, structure: DocumentStructure) -> None:
    counts = [structure.morph_count(mesh) for mesh in range(len(structure.meshes))]
    meshes = map(structure.mesh_of, range(len(structure.nodes)))
    users = {node: mesh for node, mesh in enumerate(meshes) if mesh is not None and counts[mesh]}
    if sum(counts[mesh] for mesh in users.values()) > limits.MORPH_WEIGHTS:
        message = f"The nodes have more than {limits.MORPH_WEIGHTS:,} morph weights in all."
        raise error("size-limit", message, "/nodes")
    for node, mesh in users.items():
        own = structure.nodes[node].get("weights")
        weights = own or structure.meshes[mesh].get("weights") or []
        location = f"/nodes/{node}/weights" if own else f"/meshes/{mesh}/weights"
        if not isinstance(weights, list):
            raise malformed(location, "an array", weights)
        for target in range(counts[mesh]):
            weight = file_value(FLOAT, weights[target], location) if target < len(weights) else 0.0
            scene.add(f"/nodes/{node}/weights/{target}", FLOAT, weight)


def _add_table(scene: SceneModel, owner: Json, pointer: str, table: PropertyTable) -> None:
    for path, (type_, value) in table.items():
        within, _, key = path.rpartition("/")
        enclosing = dig(owner, within) if within else owner
        if not isinstance(enclosing, dict):
            continue
        if key in enclosing:
            value = file_value(type_, enclosing[key], f"{pointer}/{path}")
        if value is not None:
            is_rotation = key == "rotation" and type_ == FLOAT4
            scene.add(f"{pointer}/{path}", type_, value, rotation=is_rotation)
