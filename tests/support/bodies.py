"""Builds glTF scenes with KHR_physics_rigid_bodies."""

import flowgraph_core as fg
from pytest import approx

PHYSICS, SHAPES = "KHR_physics_rigid_bodies", "KHR_implicit_shapes"
CORNERS = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def motion(node, name):
    return f"/nodes/{node}/extensions/{PHYSICS}/motion/{name}"


class Bodies(fg.Builder):
    def __init__(self, gravity=None):
        physics = {} if gravity is None else {"extras": {"gravity": gravity}}
        super().__init__(extensions={PHYSICS: physics, SHAPES: {}})

    def shared(self, key, item):
        items = self.root["extensions"][SHAPES if key == "shapes" else PHYSICS].setdefault(key, [])
        items.append(item)
        return len(items) - 1

    def shape(self, kind="box", **sizes):
        return {"shape": self.shared("shapes", {"type": kind, kind: sizes})}

    def cube_mesh(self):
        indices = [each for a, b, c, d in FACES for each in (a, b, c, a, c, d)]
        primitive = {"attributes": {"POSITION": self.accessor(CORNERS)}}
        return self.add(
            "meshes", {"primitives": [primitive | {"indices": self.accessor(indices, "H")}]}
        )

    def collider(self, geometry=None, material=None, filter_=None):
        found = {"geometry": geometry or self.shape()}
        if material is not None:
            found["physicsMaterial"] = self.shared("physicsMaterials", material)
        if filter_ is not None:
            found["collisionFilter"] = self.shared("collisionFilters", filter_)
        return found

    def place(self, at=(0, 0, 0), parent=None, physics=None, **node):
        node |= {} if "matrix" in node else {"translation": at}
        index = self.add("nodes", node | ({"extensions": {PHYSICS: physics}} if physics else {}))
        if parent is not None:
            self.root["nodes"][parent].setdefault("children", []).append(index)
        return index

    def body(self, at=(0, 0, 0), collider=None, motion=None, **node):
        physics = {"motion": {"mass": 1} | (motion or {}), "collider": collider or self.collider()}
        return self.place(at, physics=physics, **node)

    def static(self, at=(0, 0, 0), collider=None, **node):
        return self.place(at, physics={"collider": collider or self.collider()}, **node)

    def floor(self, material=None, filter_=None):
        """A slab whose top is at y = 0."""
        return self.static(
            (0, -0.5, 0), self.collider(self.shape(size=(200, 1, 200)), material, filter_)
        )

    def trigger(self, at, **node):
        return self.place(at, physics={"trigger": self.collider()}, **node)

    def joint(self, first, second, limits, drives=(), **more):
        """Join two pivots, each given as its place and its parent."""
        index = self.shared("physicsJoints", {"limits": limits, "drives": list(drives)})
        joint = {"connectedNode": self.place(*second), "joint": index, **more}
        return self.place(*first, physics={"joint": joint})

    def push(self, node, linear=(0.0, 0.0, 0.0), angular=(0.0, 0.0, 0.0)):
        return self.node(
            "rigid_body/applyImpulse", nodeIndex=node, linearImpulse=linear, angularImpulse=angular
        )

    def after(self, seconds, *steps):
        delay = self.node("flow/setDelay", duration=float(seconds)).to(done=self.sequence(*steps))
        return self.node("event/onStart").to(delay)

    def play(self, frames=0, kind=fg.Player):
        if not self.nodes:
            self.node("event/onStart")
        asset = self.asset()
        assert asset.diagnostics == []
        return run(kind(asset), frames)


def run(player, frames):
    player.start()
    for _ in range(frames):
        player.tick()
    assert not player.stopped and player.unhandled == []
    return player


def place_of(player, node):
    return player.get(f"/nodes/{node}/globalMatrix")[12:15]


def near(value, tolerance=0.01):
    return approx(value, abs=tolerance)


def logged(player):
    return [each.text for each in player.outbox.drain()]
