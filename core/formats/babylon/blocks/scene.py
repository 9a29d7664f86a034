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
from ..block_definition import (
    BlockInstance,
    BlockSockets,
    Config,
    block,
    converted_input,
    event_sockets,
    execution_sockets,
    instance_of,
    or_else,
    output_slot,
)
from ..dispatch import Dispatcher
from ..json_pointers import PointerPath
from ..properties import BoundProperty, world_matrix
from ..property_paths import pointer_patterns
from ..scene import BabylonScene, signed
from ..values import AXES, ONE, ZERO, ValueType, fit, is_truthy, numeric, socket_type, to_integer
from .events import event_step
from .flow import error_step
from .geometry import transform_point

FUNCTIONS = ("customGetFunction", "customSetFunction")
POSES = Usage(reads=(f"{NODES}/{ANY}/globalMatrix",))


def _property_inputs(config: Config, owner: str) -> dict[str, Value]:
    return {"object": config.get(owner), "propertyName": config.get("propertyName") or ""}


def _constant_property(instance: BlockInstance) -> BoundProperty | None:
    if any(map(instance.is_given, instance.inputs.keys() & FUNCTIONS)):
        return None
    return instance.coordinator.paths.find(
        instance.constant("object"), instance.constant("propertyName")
    )


def path_operand(n: NodeContext, function: str) -> Operand:
    """Return a block's `propertyName`, or the pointer whose function is given at an input."""
    name = n.operand("propertyName")
    if not instance_of(n).is_given(function):
        return name
    return call(lambda own, f: f if type(f) is PointerPath else own, [name, n.operand(function)])


def reachable_pointers(instance: BlockInstance, owner: Value) -> tuple[str, ...]:
    """Return the pointers that a block's property path may reach from an owner."""
    return tuple(pointer_patterns(owner, instance.constant("propertyName")))


def _get_sockets(config: Config) -> BlockSockets:
    inputs = {**_property_inputs(config, "object"), "customGetFunction": None}
    return BlockSockets(inputs, {"value": None, "isValid": False})


def _property_type(instance: BlockInstance) -> dict[str, ValueType]:
    found = _constant_property(instance)
    return {"value": found.value_type if found and not found.may_be_missing else DYNAMIC}


@block(
    "GetProperty",
    _get_sockets,
    _property_type,
    lambda instance: Usage(reads=reachable_pointers(instance, instance.constant("object"))),
    is_cached=True,
)
def get_property(n: NodeContext) -> dict[str, Operand]:
    """The value at a path, such as `position.x`, of an object or a value."""
    instance, state = instance_of(n), n.state
    found = _constant_property(instance)
    given = [n.operand("object"), path_operand(n, "customGetFunction")]
    if found and found.is_plain and found.slot is not None:
        value = stored(n.slots, found.slot)
    elif found:
        value = Operand(map(found.get, repeat(state)), 4)
    else:
        streams, cost = [each.stream for each in given], sum(each.cost for each in given)
        value = Operand(map(instance.coordinator.paths.read, repeat(state), *streams), cost + 8)
    is_valid = call(lambda got: got is not None, [value])
    return {"value": or_else(value, instance.config.get("invalidValue")), "isValid": is_valid}


def _set_sockets(config: Config) -> BlockSockets:
    owner, path = _property_inputs(config, "target").items()
    return execution_sockets(
        dict([owner, ("value", None), path, ("customSetFunction", None)]), "out", "error"
    )


def _set_usage(instance: BlockInstance) -> Usage:
    pointers = reachable_pointers(instance, instance.constant("object"))
    return Usage(reads=pointers, writes=pointers)


@block("SetProperty", _set_sockets, usage=_set_usage)
def set_property(n: NodeContext) -> Step:
    """Sets a property, and stops the animations of it."""
    instance, state, paths = instance_of(n), n.state, instance_of(n).coordinator.paths
    owner, value = map(n.operand, ("object", "value"))
    path = path_operand(n, "customSetFunction")
    cancel = (
        n.singleton(Animator).cancel
        if "babylon/PlayAnimation" in instance.coordinator.ops
        else None
    )
    n.targets.append(call(lambda *where: _stored(paths.find(*where)), [owner, path]))
    found = _constant_property(instance)
    if (
        found
        and found.set
        and not (cancel or found.may_be_missing)
        and instance.input_types["value"] == found.value_type
    ):
        if found.is_plain:
            n.summarise("out", writes=[(n.targets[0], value)])
            return n.fusible_step(
                [map(setitem, repeat(n.slots), repeat(found.slot), value.stream)], "out"
            )
        return n.fusible_step([map(found.set, repeat(state), value.stream)], "out")
    out, fail = n.flow("out"), error_step(n, *() if instance.config.get("stopOnError") else ["out"])
    owners, values, names, write = owner.stream, value.stream, path.stream, paths.write

    def step() -> Step | None:
        target, given, name = next(owners), next(values), next(names)
        if cancel:
            cancel(instance.context, target, name)
        is_set = write(state, target, name, given)
        state.epoch += 1
        return out if is_set else fail()

    return step


def _stored(found: BoundProperty | None) -> StoredProperty | None:
    if not (found and found.set) or found.slot is None:
        return None
    return StoredProperty(socket_type(found.value_type), found.slot, True, False)


def _asset_sockets(config: Config) -> BlockSockets:
    index = to_integer(numeric(config.get("index", -1)))
    return BlockSockets({"type": config.get("type"), "index": index}, {"value": None})


def asset_of(instance: BlockInstance, type_: Value, index: Value) -> Value:
    """Return the object that a GetAsset block finds for a type and an index."""
    return instance.scene.asset(
        type_, numeric(index), bool(instance.config.get("useIndexAsUniqueId"))
    )


def _asset_named(instance: BlockInstance) -> Usage:
    return Usage(
        names=tuple(
            filter(
                None, [asset_of(instance, instance.constant("type"), instance.constant("index"))]
            )
        )
    )


@block("GetAsset", _asset_sockets, usage=_asset_named)
def get_asset(n: NodeContext) -> Operand:
    """A mesh, material, light, camera or animation group, by its index."""
    instance = instance_of(n)
    return call(lambda type_, index: asset_of(instance, type_, index), n.operands())


SYSTEMS = {"sourceSystem": None, "destinationSystem": None, "inputCoordinates": ZERO}


@block(
    "TransformCoordinatesSystem",
    BlockSockets(SYSTEMS, {"outputCoordinates": ZERO}),
    usage=lambda _: POSES,
)
def transform_system(n: NodeContext) -> Operand:
    """A point of one node's space, in that of another."""
    scene, (source, destination, point) = instance_of(n).scene, map(n.input, SYSTEMS)

    def transform() -> Vector:
        first, second, given = scene.node(source()), scene.node(destination()), fit(FLOAT3, point())
        if first is None or second is None or given is None:
            return ZERO
        inward, _ = matrix.inverse(world_matrix(scene, second, n.state))
        return transform_point(given, matrix.multiply(inward, world_matrix(scene, first, n.state)))

    return computed(transform)


INTERSECTION_INPUTS = {"sourceMesh": None, "targetMeshes": None, "usePreciseIntersection": False}
INTERSECTION_OUTPUTS = {"otherMesh": None, "isIntersecting": False}


@block(
    "MeshIntersectionEvent",
    event_sockets(INTERSECTION_INPUTS, INTERSECTION_OUTPUTS, "onEnter", "onExit"),
    usage=lambda _: POSES,
)
def mesh_intersection(n: NodeContext) -> None:
    """Fires when the bounding box of a mesh begins or ceases to meet those of others."""
    scene, state, source, targets = (
        instance_of(n).scene,
        n.state,
        n.input("sourceMesh"),
        n.input("targetMeshes"),
    )
    precise = converted_input(n, "usePreciseIntersection", BOOL, is_truthy).get
    other, is_meeting, before = (
        *(output_slot(n, name) for name in INTERSECTION_OUTPUTS),
        n.private_slot(()),
    )
    steps = {True: event_step(n, "onEnter"), False: event_step(n, "onExit")}

    def accept() -> Iterator[Step]:
        state.invalidate_cache()
        own, given = scene.node(source()), targets()
        nodes = dict.fromkeys(map(scene.node, given if isinstance(given, Items) else [given]))
        meshes = [i for i in nodes if i is not None and i != own and scene.model.nodes[i].has_mesh]
        box = None if own is None else _Box(scene, own, n)
        now = {i: None for i in meshes if box and box.meets(_Box(scene, i, n), precise())}
        old, state.slots[before] = dict.fromkeys(state.slots[before]), tuple(now)
        for node in (*(i for i in old if i not in now), *(i for i in now if i not in old)):
            state.slots[other], state.slots[is_meeting] = scene.refs[node], node in now
            yield steps[node in now]

    n.singleton(Dispatcher).listen(n, "tick", "meshIntersection", accept)


class _Box:
    """A mesh's bounding box, in Babylon's world space."""

    def __init__(self, scene: BabylonScene, node: int, n: NodeContext) -> None:
        low, high = (signed(corner, scene.local_signs) for corner in scene.bounds(node))
        m = world_matrix(scene, node, n.state)
        self.centre = transform_point(vector.lerp(low, high, 0.5), m)
        self.edges = [vector.scale(m[4 * i : 4 * i + 3], (high[i] - low[i]) / 2) for i in range(3)]
        self.axes = [m[4 * i : 4 * i + 3] for i in range(3)]
        self.radius = dist(low, high) / 2 * max(map(abs, matrix.transform((*ONE, 0.0), m)))

    def meets(self, other: "_Box", is_precise: bool) -> bool:
        """Return whether two boxes meet, by Babylon's tests.

        Those compare spheres, then upright boxes, and if precise the boxes themselves.
        """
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
