"""The scene of a source or a target, with the measures by which the two are compared."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from math import isclose

from ..diagnostics import quote
from ..formats.gltf.bounds import Box, bounds_of
from ..formats.gltf.document import Json, dig, index_into, malformed, objects
from ..formats.gltf.extension_data import extensions_of, objects_within
from ..formats.gltf.object_model import build_scene
from ..formats.gltf.read_only_properties import DocumentStructure, value_at
from ..formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ..maths import matrix
from ..scene.model import ANIMATIONS, NODES
from ..values import Value, Vector, as_int

LIGHT = "extensions/KHR_lights_punctual/light"
NOUNS = {NODES: "node", MATERIALS: "material", CAMERAS: "camera", LIGHTS: "light"}
NOUNS |= {ANIMATIONS: "animation", "/meshes": "mesh", "/skins": "skin"}
ARRAYS = ["nodes", "meshes", "materials", "cameras", "accessors", "bufferViews", "buffers"]
ARRAYS += ["animations", "skins", "scenes"]
OBJECT_KEYS = ("extensions", "pbrMetallicRoughness", "Texture")
SAME = matrix.compose((0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0))
BOX_TOLERANCE = 0.03
"""The share of its size by which quantising or simplifying a mesh may change its box."""


class SceneFile:
    """A file's JSON, and its scene as that was when this was made. Raises FlowgraphError."""

    def __init__(self, root: Json) -> None:
        self.root = root
        self.model = build_scene(DocumentStructure(root), has_flags=False)
        self.nodes = objects(root, "nodes")
        _check_shapes(root)
        _check_links(root)

    def name(self, node: int) -> str | None:
        return self.model.nodes[node].name or None

    def label(self, collection: str, index: int) -> str:
        """Return words for a member of a collection, such as `node "Door"`."""
        name = value_at(self.root, f"{collection}/{index}/name")
        return f"{NOUNS[collection]} {quote(name) if name else index}"

    def local(self, node: int) -> Vector:
        return self.model.matrices.local(node, self.model.initial)

    def world(self, node: int) -> Vector:
        return self.model.matrices.world(node, self.model.initial)

    def primitives(self, node: int) -> list[Json]:
        mesh = self.nodes[node].get("mesh")
        return [] if mesh is None else self.root["meshes"][mesh].get("primitives", [])

    def holders(self, node: int) -> list[int]:
        """Return a node if it has a mesh, and otherwise its unnamed leaves that have one."""
        if "mesh" in self.nodes[node]:
            return [node]
        leaves = (each for each in self.model.children[node] if not self.model.children[each])
        return [each for each in leaves if "mesh" in self.nodes[each] and not self.name(each)]

    def box(self, nodes: Sequence[int]) -> Box | None:
        """Return the world's box around some nodes' meshes, unless there is none or a skin."""
        if not nodes or any("skin" in self.nodes[each] for each in nodes):
            return None
        return enclosing((bounds_of(self.root, each), self.world(each)) for each in nodes)

    def is_quantised(self, node: int) -> bool:
        """Whether a node's mesh has its positions as normalised integers."""
        used = (dig(each, "attributes/POSITION") for each in self.primitives(node))
        return all(value_at(self.root, f"/accessors/{each}/normalized") for each in used)

    def corner_count(self, nodes: Sequence[int]) -> int:
        """Return how many vertices some nodes' meshes draw."""
        parts = (part for each in nodes for part in self.primitives(each))
        used = (part.get("indices", dig(part, "attributes/POSITION")) for part in parts)
        return sum(as_int(value_at(self.root, f"/accessors/{i}/count")) or 0 for i in used)


def enclosing(boxes: Iterable[tuple[Box, Vector]]) -> Box:
    """Return the box around some boxes, each placed by its matrix."""
    corners = [
        matrix.transform(corner, placing)[:3]
        for box, placing in boxes
        for corner in product(*zip(*box, strict=True), [1.0])
    ]
    axes = list(zip(*corners, strict=True))
    return tuple(map(min, axes)), tuple(map(max, axes))


def extent(box: Box) -> float:
    """Return the length of a box's longest side."""
    return max(high - low for low, high in zip(*box, strict=True))


def is_same_box(a: Box | None, b: Box | None) -> bool:
    if a is None or b is None:
        return False
    pairs = zip((*a[0], *a[1]), (*b[0], *b[1]), strict=True)
    return all(isclose(x, y, rel_tol=1e-6, abs_tol=BOX_TOLERANCE * extent(a)) for x, y in pairs)


def is_inside(inner: Box | None, outer: Box) -> bool:
    """Whether a box lies in another. A mesh's box shrinks when it loses degenerate triangles."""
    return inner is not None and is_same_box(outer, enclosing([(inner, SAME), (outer, SAME)]))


def is_near(a: Value, b: Value) -> bool:
    """Whether two values differ by no more than writing them as 32-bit floats can explain."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(is_near, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return isclose(a, b, rel_tol=1e-5, abs_tol=2e-5) or (a != a and b != b)
    return bool(a == b)


def _check_links(root: Json) -> None:
    """Make an int of each index that attaching follows, or raise FlowgraphError."""
    count_of = cache(lambda collection: len(objects(root, collection[1:])))

    def check(owner: Json, key: str, collection: str, location: str) -> None:
        count, at = count_of(collection), f"{location}/{key}"
        if key in ("children", "joints", "nodes") and key in owner:
            if not isinstance(owner[key], list):
                raise malformed(at, "an array", owner[key])
            owner[key] = [index_into(count, each, at) for each in owner[key]]
        elif key in owner:
            owner[key] = index_into(count, owner[key], at)

    check(root, "scene", "/scenes", "")
    for index, node in enumerate(objects(root, "nodes")):
        links = {"mesh": "/meshes", "skin": "/skins", "camera": CAMERAS, "children": NODES}
        for key, collection in links.items():
            check(node, key, collection, f"{NODES}/{index}")
        if dig(node, LIGHT) is not None:
            check(node["extensions"]["KHR_lights_punctual"], "light", LIGHTS, f"{NODES}/{index}")
    for index, mesh in enumerate(objects(root, "meshes")):
        for rank, primitive in enumerate(objects(mesh, "primitives", f"/meshes/{index}")):
            check(primitive, "material", MATERIALS, f"/meshes/{index}/primitives/{rank}")
    for index, animation in enumerate(objects(root, "animations")):
        for rank, channel in enumerate(objects(animation, "channels", f"{ANIMATIONS}/{index}")):
            if isinstance(target := channel.get("target"), dict):
                check(target, "node", NODES, f"{ANIMATIONS}/{index}/channels/{rank}/target")
    for name, key in (("skins", "joints"), ("scenes", "nodes")):
        for index, each in enumerate(objects(root, name)):
            check(each, key, NODES, f"/{name}/{index}")


def _check_shapes(root: Json) -> None:
    """Raise FlowgraphError unless each array or object that attaching adds to is one."""
    for name in ARRAYS:
        if root.get(name, []) is None:
            raise malformed(f"/{name}", "an array", None)
        for index, each in enumerate(objects(root, name)):
            at = f"/{name}/{index}"
            if not isinstance(each.get("primitives", []), list):
                raise malformed(f"{at}/primitives", "an array", each["primitives"])
            for owner in objects_within(each):
                parts = [(k, v) for k, v in owner.items() if k.endswith(OBJECT_KEYS)]
                for key, part in (*parts, *extensions_of(owner).items()):
                    if not isinstance(part, dict):
                        raise malformed(at, f"an object as {quote(key)}", part)
    for key, kind in (("extensions", dict), ("extensionsUsed", list), ("extensionsRequired", list)):
        given = root.get(key, kind())
        if not (isinstance(given, kind) and all(isinstance(each, str) for each in given)):
            raise malformed(f"/{key}", "the names of extensions", given)
