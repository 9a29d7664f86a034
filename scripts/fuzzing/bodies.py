"""Makes scenes with rigid bodies, and graphs that act on them."""

from random import Random
from typing import Any

from flowgraph_core import Builder
from flowgraph_core.formats.gltf.builder import LINEAR
from flowgraph_core.formats.gltf.properties import PHYSICS, SHAPES

from .damage import FLOATS

TYPES = {0: "bool", 1: "float", 3: "float3", 4: "float4"}
RULES = ("average", "minimum", "maximum", "multiply")
MOTION_POINTERS = {"isKinematic": 0, "mass": 1, "gravityFactor": 1, "inertiaOrientation": 4}
MOTION_POINTERS |= dict.fromkeys(
    ("centerOfMass", "inertiaDiagonal", "linearVelocity", "angularVelocity"), 3
)
SHARED_POINTERS = {
    f"{SHAPES}/shapes/0/box/size": 3,
    f"{SHAPES}/shapes/1/sphere/radius": 1,
    f"{SHAPES}/shapes/2/capsule/radiusTop": 1,
    f"{SHAPES}/shapes/3/cylinder/height": 1,
    f"{PHYSICS}/physicsMaterials/0/dynamicFriction": 1,
    f"{PHYSICS}/physicsMaterials/1/restitution": 1,
    f"{PHYSICS}/physicsJoints/0/limits/0/max": 1,
    f"{PHYSICS}/physicsJoints/1/drives/0/velocityTarget": 1,
}


def physics_scene(r: Random, odd_share: float) -> Builder:
    """Return a heap of bodies with a graph. A share of the graph's numbers are extreme ones."""
    b = Builder(extensions={SHAPES: {"shapes": _shapes()}, PHYSICS: _shared(r)})
    corners = [(x, y, z) for x in (-0.4, 0.4) for y in (-0.4, 0.4) for z in (-0.4, 0.4)]
    strip = b.accessor([3, 7, 1, 5, 4, 7, 6, 3, 2, 1, 0, 4, 2, 6], "H")
    primitive = {"attributes": {"POSITION": b.accessor(corners)}, "indices": strip, "mode": 5}
    b.add("meshes", {"primitives": [primitive]})
    for x in (-4, 4):
        floor = {"collider": {"geometry": {"shape": 0}}}
        b.add(
            "nodes",
            {
                "translation": [x, -1, 0],
                "scale": [8, 1, 16],
                "mesh": 0,
                "extensions": {PHYSICS: floor},
            },
        )
    count = r.randrange(5, 12)
    for index in range(2, count):
        node: dict[str, Any] = {
            "translation": [r.uniform(-1, 1), r.uniform(0, 2), r.uniform(-1, 1)]
        }
        node["scale"] = r.choice([[1, 1, 1], [1, 1, 1], [-1, 1, 1], [0.5, 1, 0.8]])
        b.add("nodes", node | {"mesh": 0, "extensions": {PHYSICS: _physics(r, count)}})
        if r.random() < 0.3:
            b.root["nodes"][r.randrange(2, index) if index > 2 else 0].setdefault(
                "children", []
            ).append(index)
    _graph(r, b, count, odd_share)
    return b


def _shapes() -> list[Any]:
    return [
        {"type": "box", "box": {"size": [1, 1, 1]}},
        {"type": "sphere", "sphere": {"radius": 0.4}},
        {"type": "capsule", "capsule": {"height": 0.5, "radiusTop": 0.25}},
        {"type": "cylinder", "cylinder": {"radiusTop": 0, "radiusBottom": 0.5}},
        {"type": "plane", "plane": {"sizeX": 2, "sizeZ": 1, "doubleSided": True}},
    ]


def _shared(r: Random) -> dict[str, Any]:
    materials = [
        {"staticFriction": r.choice([0.6, 0.9]), "restitution": r.random()}
        | {key: r.choice(RULES) for key in ("frictionCombine", "restitutionCombine")}
        for _ in range(2)
    ]
    filters = [
        {"collisionSystems": ["a"], key: ["a"]}
        for key in ("collideWithSystems", "notCollideWithSystems")
    ]
    drive = {"type": "angular", "mode": "force", "axis": 1, "velocityTarget": 2, "damping": 1}
    spring = {"linearAxes": [0, 1], "min": 0, "max": 0, "stiffness": 50, "damping": 1}
    joints = [
        {"limits": [{"linearAxes": [0, 1, 2], "max": 1}, {"angularAxes": [0, 2], "max": 0.5}]},
        {"limits": [spring, {"angularAxes": [0], "min": -1, "max": 1}], "drives": [drive]},
    ]
    return {"physicsMaterials": materials, "collisionFilters": filters, "physicsJoints": joints}


def _physics(r: Random, count: int) -> dict[str, Any]:
    meshes = [{key: 0, "convexHull": r.random() < 0.7} for key in ("mesh", "node")]
    geometry = r.choice([*({"shape": each} for each in range(5)), *meshes])
    optional = {
        key: r.randrange(2) for key in ("physicsMaterial", "collisionFilter") if r.random() < 0.4
    }
    motion = r.choice(
        [
            {},
            {"mass": 2, "angularVelocity": [0, 1, 2]},
            {"isKinematic": True},
            {"linearVelocity": [1, 0, 0], "centerOfMass": [0, 0.1, 0]},
        ]
    )
    joint = {
        "connectedNode": r.randrange(count),
        "joint": r.randrange(2),
        "enableCollision": r.random() < 0.5,
    }
    parts = (
        ("motion", motion, 0.75),
        ("collider", {"geometry": geometry, **optional}, 0.9),
        ("trigger", {"geometry": {"shape": r.randrange(2)}}, 0.3),
        ("joint", joint, 0.3),
    )
    return {key: part for key, part, chance in parts if r.random() < chance}


def _graph(r: Random, b: Builder, count: int, odd_share: float) -> None:
    def value(width: int) -> Any:
        numbers = [
            float(r.choice(FLOATS)) if r.random() < odd_share else r.uniform(0.2, 1.5)
            for _ in range(width)
        ]
        return tuple(numbers) if width > 1 else numbers[0] if width else r.random() < 0.5

    def action() -> Any:
        node = r.randrange(count)
        own = {f"extensions/{PHYSICS}/motion/{key}": n for key, n in MOTION_POINTERS.items()}
        path, width = r.choice(
            [*own.items(), *3 * [("translation", 3), ("rotation", 4), ("scale", 3)]]
        )
        shared, shared_width = r.choice(list(SHARED_POINTERS.items()))
        match r.randrange(7):
            case 0:
                return b.node(
                    "rigid_body/applyImpulse",
                    nodeIndex=node,
                    linearImpulse=value(3),
                    angularImpulse=value(3),
                )
            case 1:
                return b.node(
                    "rigid_body/applyPointImpulse",
                    nodeIndex=node,
                    impulse=value(3),
                    position=value(3),
                )
            case 2:
                ray = b.node(
                    "rigid_body/rayCast",
                    rayStart=value(3),
                    rayEnd=(0.0, -9.0, 0.0),
                    collisionFilterIndex=r.randrange(-1, 3),
                )
                return ray.to(hit=b.log("{n} {f}", n=ray["hitNodeIndex"], f=ray["hitFraction"]))
            case 3:
                return b.pointer(
                    "set", f"/extensions/{shared}", TYPES[shared_width], value=value(shared_width)
                )
            case 4 if width:
                easing = {"duration": 0.1, **LINEAR}
                return b.pointer(
                    "interpolate",
                    f"/nodes/{node}/{path}",
                    TYPES[width],
                    value=value(width),
                    **easing,
                )
        return b.pointer("set", f"/nodes/{node}/{path}", TYPES[width], value=value(width))

    for _ in range(8):
        delay = b.node("flow/setDelay", duration=r.uniform(0, 0.5)).to(
            done=b.sequence(action(), action())
        )
        b.node("event/onStart").to(delay)
    b.node("event/onTick").to(action())
    for node in range(2, count):
        b.node("event/onSelect", {"nodeIndex": node}).to(action())
        if "trigger" in b.root["nodes"][node]["extensions"][PHYSICS]:
            b.node(
                f"event/rigid_body_trigger{r.choice(['Entered', 'Exited'])}", {"nodeIndex": node}
            ).to(action())
