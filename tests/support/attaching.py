"""Optimises a file, attaches its graph again, and plays both files side by side."""

import shutil
from itertools import product

import numpy as np
import optimisers
from flowgraph_core import Player, load
from flowgraph_core.attach import attach
from flowgraph_core.formats.gltf import open_document
from flowgraph_core.formats.gltf.bounds import bounds_of

from .compressed import rewrite

RECIPE = "-kn -km -vtf -af 0 -ac"
STEPS = {"dedup": {}, "weld": {}, "resample": {}, "prune": {"keepSolidTextures": True}}
STEPS |= {"sparse": {}, "meshopt": {"level": "high"}}
"""What glTF-Transform's `optimize` runs under the options of the manual, but for textures."""


def gltfpack(options=f"{RECIPE} -cc"):
    return lambda source, target: optimisers.gltfpack(source, target, "-ke", *options.split())


def transform(**steps):
    return lambda source, target: optimisers.gltf_transform(source, target, **(steps or STEPS))


TOOLS = {"gltfpack": gltfpack(), "transform": transform()}


def attached(original, tool, folder, suffix=".glb"):
    """Return the source, whose nodes get numbers in `extras` for `Run` alone, and the output."""
    source, target = folder / "source.glb", folder / f"target{suffix}"
    shutil.copyfile(original, source)
    root = open_document(source).json
    for index, node in enumerate(root["nodes"]):
        node["extras"] = {"number": index}
    tool(rewrite(source, root), target)
    attach(source, target, folder / "out" / target.name)
    return source, folder / "out" / target.name


class Run:
    """A file in play, seen by the numbers of the source's nodes."""

    def __init__(self, path, strict):
        self.root, asset = open_document(path).json, load(path, strict)
        self.player, self.meshes = Player(asset), {}
        nodes = self.root["nodes"]
        for index in (i for i, node in enumerate(nodes) if "mesh" in node):
            owner = next(i for i in asset.scene.ancestry(index) if "extras" in nodes[i])
            self.meshes.setdefault(nodes[owner]["extras"]["number"], []).append(index)
        self.numbers = {i: n["extras"]["number"] for i, n in enumerate(nodes) if "extras" in n}

    def look(self, number):
        """Return a mesh's flags, box, weights and the values of its materials."""
        player, nodes = self.player, self.meshes[number]
        scene, slots = player.scene, player.state.slots
        corners = [
            np.array([*corner, 1]) @ np.reshape(player.get(f"/nodes/{i}/globalMatrix"), (4, 4))
            for i in nodes
            for corner in product(*zip(*bounds_of(self.root, i), strict=True))
        ]
        box = [*np.min(corners, 0), *np.max(corners, 0)]
        meshes = (self.root["meshes"][self.root["nodes"][i]["mesh"]] for i in nodes)
        materials = {part.get("material") for mesh in meshes for part in mesh["primitives"]}
        return (
            [scene.allows(flag, nodes[0], slots) for flag in scene.flags],
            [] if "skin" in self.root["nodes"][nodes[0]] else box,
            list(self._changed(f"/nodes/{nodes[0]}/weights/").items()),
            {str(sorted(self._changed(f"/materials/{each}/").items())) for each in materials},
        )

    def poses(self):
        """Return the world matrices of the joints."""
        joints = {i for skin in self.root.get("skins", ()) for i in skin["joints"]}
        ordered = sorted(joints, key=self.numbers.get)
        return [self.player.get(f"/nodes/{each}/globalMatrix") for each in ordered]

    def values(self):
        return [each for each in self.player.variables if not isinstance(each, str)]

    def _changed(self, prefix):
        scene, slots = self.player.scene, self.player.state.slots
        return {
            pointer.removeprefix(prefix): (np.round(slots[each.slot], 3) + 0).tolist()
            for pointer, each in scene.stored.items()
            if pointer.startswith(prefix)
            and not np.allclose(slots[each.slot], scene.initial[each.slot], atol=1e-3)
        }


def assert_same_behaviour(source, output, most_clicks=8, frames=9):
    """Hover and click the meshes that react, in both files. Returns the output's player."""
    runs = own, other = Run(source, strict=False), Run(output, strict=True)
    reacting = [
        number
        for number, (node,) in own.meshes.items()
        if own.player.reacts_to_select(node) or own.player.reacts_to_hover(node)
    ]
    for number in [None, *reacting[:: len(reacting) // most_clicks + 1]]:
        for run in runs:
            if number is not None:
                run.player.hover(run.meshes[number][-1])
                run.player.select(run.meshes[number][-1])
            for _ in range(frames):
                run.player.tick(0.05)
        for a, b in zip(own.values(), other.values(), strict=False):
            assert np.allclose(a, b, atol=1e-3, equal_nan=True)
        assert np.allclose(own.poses(), other.poses(), atol=5e-3)
        assert own.meshes.keys() == other.meshes.keys()
        for each in own.meshes:
            a, b = own.look(each), other.look(each)
            assert (a[0], a[3]) == (b[0], b[3])
            assert np.allclose(a[1], b[1], atol=5e-3, rtol=2e-3)
            assert [k for k, _ in a[2]] == [k for k, _ in b[2]]
            assert np.allclose([v for _, v in a[2]], [v for _, v in b[2]], atol=3e-3)
    return other.player
