"""Forces, velocities and collisions of the scene's rigid bodies."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import hypot
from typing import TYPE_CHECKING

from ....graph import Usage
from ....maths.vector import scale
from ....runtime.machine import Hook
from ....runtime.node_context import NodeContext
from ....runtime.operands import Operand, call, computed
from ....runtime.steps import Step
from ....scene.model import NODES
from ....scene_usage import ANY
from ....values import FLOAT3, Value, Vector
from ..block_definition import (
    BlockSockets,
    block,
    event_sockets,
    execution_sockets,
    instance_of,
    or_else,
    output_slot,
)
from ..bodies import WorldAxes, body_node, body_reference
from ..dispatch import COLLISIONS, Dispatcher
from ..scene import signed
from ..values import ZERO, fit, numeric
from .events import event_step
from .flow import abort_step, error_step

if TYPE_CHECKING:
    from ....physics.bodies import BodyType
    from ....runtime.simulation import Simulation

    BodyAction = Callable[..., None]
    """Takes the simulation, a body's key, and the block's other inputs."""

MOST_SPEED, MOST_SPIN = 200.0, 100.0
"""Havok's limits."""
MOTION_TYPES: dict[float, BodyType] = {0: "static", 1: "kinematic", 2: "dynamic"}
MOVES_ANY = Usage(writes=(f"{NODES}/{ANY}/translation", f"{NODES}/{ANY}/rotation"))


def _axes(n: NodeContext) -> WorldAxes:
    return WorldAxes(instance_of(n).scene.world_signs)


def _body_input(n: NodeContext) -> Callable[[], int | None]:
    """Return a function that gives the key of the block's body, or None if it has none."""
    scene, body, simulation = instance_of(n).scene, n.input("body"), n.machine.simulation
    bodies = simulation.world.bodies if simulation else {}
    return lambda: key if (key := body_node(scene, body())) in bodies else None


def _action(
    n: NodeContext,
    act: BodyAction,
    convert: Callable[[Value], Value] = lambda given: fit(FLOAT3, given),
) -> Step:
    """Return a step that acts on the block's body. Without one, it fires `error` and then `out`."""
    body, simulation = _body_input(n), n.machine.simulation
    others = [n.input(name) for name in n.node.sockets.inputs if name != "body"]
    out, fail, abort = n.flow("out"), error_step(n, "out"), abort_step(n)

    def step() -> Step | None:
        key, values = body(), [convert(get()) for get in others]
        if simulation is None or key is None:
            return fail()
        if None in values:
            return abort()
        act(simulation, key, *values)
        for part, (now, most) in enumerate(
            zip(simulation.world.velocity(key), (MOST_SPEED, MOST_SPIN), strict=True)
        ):
            if (size := hypot(*now)) > most:
                capped = scale(now, most / size)
                simulation.set_velocity(key, None if part else capped, capped if part else None)
        return out

    return step


def _push(n: NodeContext, factor: Callable[[], float]) -> Step:
    axes = _axes(n)

    def push(simulation: Simulation, key: int, amount: Vector, location: Vector) -> None:
        impulse = axes.vector(scale(amount, factor()))
        simulation.apply_impulse(key, impulse, point=axes.vector(location))

    return _action(n, push)


@block(
    "ApplyImpulse",
    execution_sockets({"body": None, "impulse": ZERO, "location": ZERO}, "out", "error"),
)
def apply_impulse(n: NodeContext) -> Step:
    """Pushes a body at a point of the world, which by default is its origin."""
    return _push(n, lambda: 1.0)


@block(
    "ApplyForce", execution_sockets({"body": None, "force": ZERO, "location": ZERO}, "out", "error")
)
def apply_force(n: NodeContext) -> Step:
    """Pushes a body at a point of the world, with a force that lasts one frame."""
    return _push(n, lambda: n.state.delta)


VELOCITY = execution_sockets({"body": None, "velocity": ZERO}, "out", "error")


@block("SetLinearVelocity", VELOCITY)
def set_linear_velocity(n: NodeContext) -> Step:
    """Sets how fast a body moves."""
    vector = _axes(n).vector
    return _action(n, lambda bodies, key, given: bodies.set_velocity(key, vector(given), None))


@block("SetAngularVelocity", VELOCITY)
def set_angular_velocity(n: NodeContext) -> Step:
    """Sets how fast a body spins, in radians a second about each of the world's axes."""
    spin = _axes(n).spin
    return _action(n, lambda bodies, key, given: bodies.set_velocity(key, None, spin(given)))


@block(
    "SetPhysicsMotionType",
    execution_sockets({"body": None, "motionType": 2.0}, "out", "error"),
    usage=lambda _: MOVES_ANY,
)
def set_motion_type(n: NodeContext) -> Step:
    """Makes a body static (0), animated (1) or dynamic (2). An animated one keeps its velocity."""
    return _action(
        n,
        lambda bodies, key, type_: bodies.set_type(key, type_),
        lambda given: MOTION_TYPES.get(numeric(given)),
    )


def _velocity(n: NodeContext, part: int, convert: Callable[[Vector], Vector]) -> dict[str, Operand]:
    body, simulation = _body_input(n), n.machine.simulation

    def read() -> Vector | None:
        key = body()
        return (
            convert(simulation.world.velocity(key)[part])
            if simulation and key is not None
            else None
        )

    value = computed(read)
    return {"value": or_else(value, ZERO), "isValid": call(lambda got: got is not None, [value])}


GET_VELOCITY = BlockSockets({"body": None}, {"value": ZERO, "isValid": False})


@block("GetLinearVelocity", GET_VELOCITY, is_cached=True)
def get_linear_velocity(n: NodeContext) -> dict[str, Operand]:
    """How fast a body moves."""
    return _velocity(n, 0, _axes(n).vector)


@block("GetAngularVelocity", GET_VELOCITY, is_cached=True)
def get_angular_velocity(n: NodeContext) -> dict[str, Operand]:
    """How fast a body spins."""
    return _velocity(n, 1, _axes(n).spin)


@block(
    "GetPhysicsMassProperties",
    BlockSockets({"body": None}, {"mass": 0.0, "centerOfMass": ZERO, "inertia": ZERO}),
)
def get_mass_properties(n: NodeContext) -> Operand:
    """A body's mass, its centre of mass, and its principal inertia for each unit of mass."""
    body, simulation, signs = _body_input(n), n.machine.simulation, instance_of(n).scene.local_signs

    def read() -> tuple[float, Vector, Vector]:
        if simulation is None or (key := body()) is None:
            return 0.0, ZERO, ZERO
        mass, centre, inertia, _ = simulation.world.mass(key)
        return mass, signed(centre, signs), scale(inertia, 1.0 / (mass or 1.0))

    return computed(read)


COLLISION = {"otherBody": None, "point": ZERO, "normal": ZERO, "impulse": 0.0, "distance": 0.0}


@block("PhysicsCollisionEvent", event_sockets({"body": None}, COLLISION, "error"))
def collision_event(n: NodeContext) -> None:
    """Fires for each point at which a body touches another, in each frame until both sleep."""
    body, simulation, slots = _body_input(n), n.machine.simulation, n.slots
    first, *_ = (output_slot(n, name) for name in COLLISION)
    watched, vector, dispatcher = n.private_slot(None), _axes(n).vector, n.singleton(Dispatcher)
    step, failure = event_step(n), n.error_flow("error")

    def subscribe() -> list[Step]:
        slots[watched] = body()
        if simulation and slots[watched] is not None:
            simulation.world.watch_contacts(slots[watched])
        return [failure] if slots[watched] is None else []

    def collide() -> Iterator[Step]:
        key = slots[watched]
        if simulation is None or key is None:
            return
        world = simulation.world
        for (_, other, _), point, normal, distance, impulse in world.contacts(key):
            if world.is_awake(key) or world.is_awake(other):
                reference = body_reference(n.machine.scene, other)
                values = reference, vector(point), vector(normal), impulse, distance
                slots[first : first + len(values)] = values
                yield step

    dispatcher.listen(n, "subscribe", "physicsCollision", subscribe)
    if simulation:
        dispatcher.listen(n, COLLISIONS, "physicsCollision", collide)
        n.machine.hooks[COLLISIONS] = Hook(lambda: dispatcher.fire(COLLISIONS))
