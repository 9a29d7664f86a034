"""An exported .glb that plays. The runtime gives its properties; geometry is worked out here."""

import base64
import json
from typing import NamedTuple

import flowgraph_core as fg
import numpy as np
from support.fidelity.patches import PLAIN, Patch, light_patch

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
TRIANGLES = 4
WATTS_PER_CANDELA = 4 * np.pi / 683
TO_BLENDER = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
VISIBLE = "extensions/KHR_node_visibility/visible"
POINTER_FLAGS = {
    "click": "extensions/KHR_node_selectability/selectable",
    "hover": "extensions/KHR_node_hoverability/hoverable",
}


class MissingJointError(RuntimeError):
    """A vertex names a joint that its skin lacks."""


class Gesture(NamedTuple):
    """A click or a hover along a ray in Blender's world, and the steps that follow it.

    The kind `camera` moves the camera to the origin instead.
    """

    kind: str
    origin: tuple[float, float, float]
    direction: tuple[float, float, float] = (0, 0, -1)
    steps: int = 75


class PlayedFile:
    def __init__(self, path, plays=True, camera=None):
        """`camera` is where the viewer starts, in Blender's world."""
        self.camera, self.gestures = camera, []
        data = path.read_bytes()
        end = 20 + int.from_bytes(data[12:16], "little")
        self.path, self.root, self._binary = path, json.loads(data[20:end]), data[end + 8 :]
        self.nodes, self._arrays, self.player = self.root.get("nodes", []), {}, None
        self.parents = {c: i for i, n in enumerate(self.nodes) for c in n.get("children", ())}
        self.shown, pending = [], [*self.root["scenes"][self.root.get("scene", 0)].get("nodes", ())]
        """The scene's nodes, in the order in which a viewer loads them."""
        while pending:
            self.shown.append(pending.pop(0))
            pending[:0] = self.nodes[self.shown[-1]].get("children", ())
        self.selections = []
        """The kind and node of each gesture so far."""
        if plays and "KHR_interactivity" in self.root.get("extensions", {}):
            self.asset = fg.load(path, strict=True)
            faults = [each.message for each in self.asset.diagnostics if each.severity != "info"]
            assert not faults, f"the file is not valid: {faults}"
            self.restart()

    def restart(self):
        self.player = fg.Player(self.asset)
        self.prepare()
        self.player.start()

    def prepare(self):
        """Give the player what it needs before it starts."""
        if self.camera:
            self._look_from(self.camera)

    def _look_from(self, place):
        self.player.set_camera(fg.Camera(tuple((place @ TO_BLENDER).tolist())))

    def value(self, pointer, default):
        """Return a property as it is now, or else as it is written, or else a default."""
        try:
            if self.player and (found := self.player.get(pointer)) is not None:
                return found
        except LookupError:
            pass
        found = self.root
        try:
            for part in pointer.split("/")[1:]:
                found = found[int(part) if part.isdigit() else part]
        except LookupError:
            return default
        return found

    def flag(self, index, path):
        """Return whether a node and all above it have a flag on."""
        above = index not in self.parents or self.flag(self.parents[index], path)
        return above and self.value(f"/nodes/{index}/{path}", True)

    def array(self, index):
        if index not in self._arrays:
            accessor = self.root["accessors"][index]
            kind, width = accessor["componentType"], WIDTHS[accessor["type"]]
            values = np.zeros((accessor["count"], width))
            if "bufferView" in accessor:
                values[:] = self._read(accessor, kind, values.shape)
            if sparse := accessor.get("sparse"):
                places = sparse["indices"]
                rows = self._read(places, places["componentType"], (sparse["count"],))
                values[rows] = self._read(sparse["values"], kind, (len(rows), width))
            self._arrays[index] = values
        return self._arrays[index]

    def _read(self, source, kind, shape):
        view = self.root["bufferViews"][source["bufferView"]]
        uri = self.root["buffers"][view["buffer"]].get("uri")
        data = base64.b64decode(uri.split(",")[1]) if uri else self._binary
        offset = view.get("byteOffset", 0) + source.get("byteOffset", 0)
        return np.ndarray(shape, COMPONENTS[kind], data, offset)

    def worlds(self):
        """Return the world matrix of each node of the scene, in glTF's axes."""
        found = {None: np.eye(4)}
        for index in self.shown:
            found[index] = found[self.parents.get(index)] @ self._local(index)
        del found[None]
        return found

    def _local(self, index):
        if "matrix" in self.nodes[index]:
            return np.reshape(self.nodes[index]["matrix"], (4, 4)).T
        turn = np.array(self.value(f"/nodes/{index}/rotation", (0, 0, 0, 1)))
        x, y, z, w = turn / (np.linalg.norm(turn) or 1)
        cross, local = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
        local[:3, :3] += 2 * w * cross + 2 * cross @ cross
        local[:3, :3] *= self.value(f"/nodes/{index}/scale", (1, 1, 1))
        local[:3, 3] = self.value(f"/nodes/{index}/translation", (0, 0, 0))
        return local

    def patches(self):
        """Return each primitive with its node, visible or not."""
        worlds, found = self.worlds(), []
        for index in self.shown:
            node = self.nodes[index]
            for each in self.root["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
                if each.get("mode", TRIANGLES) == TRIANGLES:
                    points = self._points(index, each, worlds) @ TO_BLENDER.T
                    triangles = self.array(each["indices"]).astype(int).reshape(-1, 3)
                    name = f"{node.get('name')} (node {index})"
                    found.append((index, Patch(name, points, triangles, self.look(each))))
        return found

    def picture(self):
        found = [*self.patches(), *self._lights()]
        return [patch for index, patch in found if self.flag(index, VISIBLE)]

    def _lights(self):
        for index, world in self.worlds().items():
            if own := self.nodes[index].get("extensions", {}).get("KHR_lights_punctual"):
                at = f"/extensions/KHR_lights_punctual/lights/{own['light']}/"
                axes = TO_BLENDER @ world[:3]
                aim = -axes[:, 2] if self.value(at + "type", "") == "spot" else None
                watts = self.value(at + "intensity", 1) * WATTS_PER_CANDELA
                colour = self.value(at + "color", (1, 1, 1))
                yield index, light_patch(f"light {index}", axes[:, 3], aim, colour, watts)

    def _points(self, index, primitive, worlds):
        node, attributes = self.nodes[index], primitive["attributes"]
        points = self.array(attributes["POSITION"])
        for k, target in enumerate(primitive.get("targets", ())):
            usual = self.value(f"/meshes/{node['mesh']}/weights/{k}", 0)
            weight = self.value(f"/nodes/{index}/weights/{k}", usual)
            points = points + weight * self.array(target["POSITION"])
        matrices = worlds[index]
        if "skin" in node:
            skin = self.root["skins"][node["skin"]]
            binds = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
            joints = np.array([worlds[each] for each in skin["joints"]]) @ binds
            used, weights = (
                np.hstack([self.array(attributes[k]) for k in sorted(attributes) if name in k])
                for name in ("JOINTS_", "WEIGHTS_")
            )
            if used.max() >= len(joints):
                raise MissingJointError(node.get("name"))
            matrices = (joints[used.astype(int)] * weights[..., None, None]).sum(1)
        return (matrices[..., :3, :3] @ points[..., None])[..., 0] + matrices[..., :3, 3]

    def look(self, primitive):
        if "material" not in primitive:
            return PLAIN
        at = f"/materials/{primitive['material']}/"
        base = self.value(at + "pbrMetallicRoughness/baseColorFactor", (1, 1, 1))[:3]
        strength = self.value(at + "extensions/KHR_materials_emissive_strength/emissiveStrength", 1)
        glow = np.multiply(self.value(at + "emissiveFactor", (0, 0, 0)), strength)
        texture = self.value(at + "pbrMetallicRoughness/baseColorTexture", None)
        return (*base, *glow, float(texture is not None))

    def hits(self, gesture):
        """Return (distance, node) for the nodes that a gesture can meet, nearest first."""
        found = [
            (_distance(patch, gesture), index)
            for index, patch in self.patches()
            if self.flag(index, POINTER_FLAGS[gesture.kind])
        ]
        return sorted((each for each in found if each[0] < np.inf), key=lambda each: each[0])

    def perform(self, gesture):
        if not self.player:
            return
        self.gestures.append(gesture)
        hits = [] if gesture.kind == "camera" else self.hits(gesture)
        distance, node = next(iter(hits), (0, None))
        if gesture.kind == "camera":
            self._look_from(gesture.origin)
        elif gesture.kind == "hover":
            self.player.hover(node)
            self.selections.append(("hover", node))
        elif node is not None:
            point = np.add(gesture.origin, np.multiply(gesture.direction, distance))
            self.player.select(node, *(np.array([point, gesture.origin]) @ TO_BLENDER).tolist())
            self.selections.append(("select", node))
        for _ in range(gesture.steps):
            self.player.tick()


def _distance(patch, gesture):
    """Return how far along a ray its first triangle is, by the Möller-Trumbore method."""
    a, b, c = patch.points[patch.triangles].transpose(1, 0, 2)
    across, offset = np.cross(gesture.direction, c - a), gesture.origin - a
    up, determinant = np.cross(offset, b - a), ((b - a) * across).sum(1)
    with np.errstate(all="ignore"):
        u, v = (offset * across).sum(1) / determinant, up @ gesture.direction / determinant
        far = ((c - a) * up).sum(1) / determinant
        is_hit = (abs(determinant) > 1e-12) & (u >= 0) & (v >= 0) & (u + v <= 1) & (far > 0)
    return far[is_hit].min(initial=np.inf)
