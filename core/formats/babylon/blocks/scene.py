"""Reading and writing the scene."""

from collections.abc import Iterator
from itertools import product, repeat
from math import dist
from operator import setitem

from ....graph import Usage
from ....maths import matrix, vector
from ....runtime.node_context import NodeContext
from ....runtime.operands import Operand, call, computed, stored
from ....runtime.steps import Step
from ....scene.model import NODES
from ....scene.properties import StoredProperty
from ....scene_usage import ANY
from ....values import BOOL, DYNAMIC, FLOAT3, Items, Value, Vector
from ..animator import Animator
from ..catalogue import Config, Placed, Shape, block, doing, event, or_else, output, placed, taken
from ..dispatch import Dispatcher
from ..paths import patterns
from ..properties import Property, world_matrix
from ..values import (
    AXES,
    ONE,
    ZERO,
    Kind,
    fit,
    is_truthy,
    numeric,
    socket_type,
    to_integer,
)
from ..world import World, signed
from .events import fired
from .flow import failing
from .geometry import transform_point

POSES = Usage(reads=(f"{NODES}/{ANY}/globalMatrix",))


def _property_inputs(config: Config, owner: str) -> dict[str, Value]:
    return {"object": config.get(owner), "propertyName": config.get("propertyName") or ""}


def _fixed(p: Placed) -> Property | None:
    return p.world.paths.find(p.constant("object"), p.constant("propertyName"))


def reached(p: Placed, owner: Value) -> tuple[str, ...]:
    return tuple(patterns(owner, p.constant("propertyName")))


def _get_shape(config: Config) -> Shape:
    inputs = {**_property_inputs(config, "object"), "customGetFunction": None}
    return Shape(inputs, {"value": None, "isValid": False})


def _got(p: Placed) -> dict[str, Kind]:
    found = _fixed(p)
    return {"value": found.kind if found and not found.may_lack else DYNAMIC}


@block(
    "GetProperty",
    _get_shape,
    _got,
    lambda p: Usage(reads=reached(p, p.constant("object"))),
    is_cached=True,
)
def get_property(n: NodeContext) -> dict[str, Operand]:
    """The value at a path, such as `position.x`, of an object or a value."""
    p, state = placed(n), n.state
    found, given = _fixed(p), [n.operand("object"), n.operand("propertyName")]
    if found and found.is_plain and found.slot is not None:
        value = stored(n.slots, found.slot)
    elif found:
        value = Operand(map(found.get, repeat(state)), 4)
    else:
        streams, cost = [each.stream for each in given], sum(each.cost for each in given)
        value = Operand(map(p.world.paths.read, repeat(state), *streams), cost + 8)
    is_valid = call(lambda got: got is not None, [value])
    return {"value": or_else(value, p.config.get("invalidValue")), "isValid": is_valid}


def _set_shape(config: Config) -> Shape:
    owner, path = _property_inputs(config, "target").items()
    return doing(dict([owner, ("value", None), path, ("customSetFunction", None)]), "out", "error")


def _written(p: Placed) -> Usage:
    pointers = reached(p, p.constant("object"))
    return Usage(reads=pointers, writes=pointers)


@block("SetProperty", _set_shape, usage=_written)
def set_property(n: NodeContext) -> Step:
    """Sets a property, and stops the animations of it."""
    p, state, paths = placed(n), n.state, placed(n).world.paths
    owner, value, path = map(n.operand, ("object", "value", "propertyName"))
    cancel = n.singleton(Animator).cancel if "babylon/PlayAnimation" in p.world.ops else None
    n.targets.append(call(lambda *where: _stored(paths.find(*where)), [owner, path]))
    found = _fixed(p)
    if found and found.set and not (cancel or found.may_lack) and p.takes["value"] == found.kind:
        if found.is_plain:
            return n.fusible_step(
                [map(setitem, repeat(n.slots), repeat(found.slot), value.stream)], "out"
            )
        return n.fusible_step([map(found.set, repeat(state), value.stream)], "out")
    out, fail = n.flow("out"), failing(n, *() if p.config.get("stopOnError") else ["out"])
    owners, values, names, write = owner.stream, value.stream, path.stream, paths.write

    def step() -> Step | None:
        target, given, name = next(owners), next(values), next(names)
        if cancel:
            cancel(p.context, target, name)
        is_set = write(state, target, name, given)
        state.epoch += 1
        return out if is_set else fail()

    return step


def _stored(found: Property | None) -> StoredProperty | None:
    is_kept = found and found.set and found.slot is not None
    return StoredProperty(socket_type(found.kind), found.slot, True, False) if is_kept else None  # type: ignore[union-attr, arg-type]


def _asset_shape(config: Config) -> Shape:
    index = to_integer(numeric(config.get("index", -1)))
    return Shape({"type": config.get("type"), "index": index}, {"value": None})


def asset_of(p: Placed, type_: Value, index: Value) -> Value:
    return p.world.asset(type_, numeric(index), bool(p.config.get("useIndexAsUniqueId")))


def _asset_named(p: Placed) -> Usage:
    return Usage(names=tuple(filter(None, [asset_of(p, p.constant("type"), p.constant("index"))])))


@block("GetAsset", _asset_shape, usage=_asset_named)
def get_asset(n: NodeContext) -> Operand:
    """A mesh, material, light, camera or animation group, by its index."""
    p = placed(n)
    return call(lambda type_, index: asset_of(p, type_, index), n.operands())


SYSTEMS = {"sourceSystem": None, "destinationSystem": None, "inputCoordinates": ZERO}


@block(
    "TransformCoordinatesSystem", Shape(SYSTEMS, {"outputCoordinates": ZERO}), usage=lambda _: POSES
)
def transform_system(n: NodeContext) -> Operand:
    """A point of one node's space, in that of another."""
    world, (source, destination, point) = placed(n).world, map(n.input, SYSTEMS)

    def transform() -> Vector:
        first, second, given = world.node(source()), world.node(destination()), fit(FLOAT3, point())
        if first is None or second is None or given is None:
            return ZERO
        inward, _ = matrix.inverse(world_matrix(world, second, n.state))
        return transform_point(given, matrix.multiply(inward, world_matrix(world, first, n.state)))

    return computed(transform)


MESHES = {"sourceMesh": None, "targetMeshes": None, "usePreciseIntersection": False}
MET = {"otherMesh": None, "isIntersecting": False}


@block("MeshIntersectionEvent", event(MESHES, MET, "onEnter", "onExit"), usage=lambda _: POSES)
def mesh_intersection(n: NodeContext) -> None:
    """Fires when the bounding box of a mesh begins or ceases to meet those of others."""
    world, state, source, targets = (
        placed(n).world,
        n.state,
        n.input("sourceMesh"),
        n.input("targetMeshes"),
    )
    precise = taken(n, "usePreciseIntersection", BOOL, is_truthy).get
    other, is_meeting, before = *(output(n, name) for name in MET), n.private_slot(())
    steps = {True: fired(n, "onEnter"), False: fired(n, "onExit")}

    def accept() -> Iterator[Step]:
        state.invalidate_cache()
        own, given = world.node(source()), targets()
        nodes = dict.fromkeys(map(world.node, given if isinstance(given, Items) else [given]))
        meshes = [i for i in nodes if i is not None and i != own and world.scene.nodes[i].has_mesh]
        box = None if own is None else _Box(world, own, n)
        now = {i: None for i in meshes if box and box.meets(_Box(world, i, n), precise())}
        old, state.slots[before] = dict.fromkeys(state.slots[before]), tuple(now)
        for node in (*(i for i in old if i not in now), *(i for i in now if i not in old)):
            state.slots[other], state.slots[is_meeting] = world.refs[node], node in now
            yield steps[node in now]

    n.singleton(Dispatcher).listen(n, "tick", "meshIntersection", accept)


class _Box:
    def __init__(self, world: World, node: int, n: NodeContext) -> None:
        low, high = (signed(corner, world.local) for corner in world.bounds(node))
        m = world_matrix(world, node, n.state)
        self.centre = transform_point(vector.lerp(low, high, 0.5), m)
        self.edges = [vector.scale(m[4 * i : 4 * i + 3], (high[i] - low[i]) / 2) for i in range(3)]
        self.axes = [m[4 * i : 4 * i + 3] for i in range(3)]
        self.radius = dist(low, high) / 2 * max(map(abs, matrix.transform((*ONE, 0.0), m)))

    def meets(self, other: "_Box", is_precise: bool) -> bool:
        """As Babylon has it: spheres, upright boxes, and if precise the boxes themselves."""
        if not dist(self.centre, other.centre) <= self.radius + other.radius:
            return False
        gap = tuple(a - b for a, b in zip(self.centre, other.centre, strict=True))
        crossed = (vector.cross(a, b) for a, b in product(self.axes, other.axes))
        edges, axes = (
            self.edges + other.edges,
            [*AXES, *([*self.axes, *other.axes, *crossed] if is_precise else ())],
        )
        return all(
            abs(vector.dot(gap, x)) <= sum(abs(vector.dot(e, x)) for e in edges) for x in axes
        )
