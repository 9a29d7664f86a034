"""The operations of KHR_physics_rigid_bodies. Their vectors are in the world's space."""

from collections.abc import Callable

from ..graph import Constant, Node, Sockets, Usage
from ..runtime.machine import Hook
from ..runtime.node_context import NodeContext
from ..runtime.operation import Setting
from ..runtime.phases import TRIGGERS
from ..runtime.steps import Step
from ..scene.model import NODES
from ..scene_usage import ANY
from ..values import FLOAT, FLOAT3, INT, Vector
from . import settings
from .definition import action_sockets, flow_op

PHYSICS = "KHR_physics_rigid_bodies"
ENTERED, EXITED = "trigger entered", "trigger exited"
NO_IMPULSE = (0.0, 0.0, 0.0)


def _pushed(node: Node) -> Usage:
    source = node.inputs["nodeIndex"]
    return Usage(names=(f"{NODES}/{source.value if isinstance(source, Constant) else ANY}",))


def _push(n: NodeContext, impulse: Callable[[], tuple[Vector, Vector, Vector | None]]) -> Step:
    """Return a step that gives an impulse to the body that the input's node is part of."""
    node, simulation = n.input("nodeIndex"), n.machine.simulation
    owners = simulation.layout.owners if simulation else {}

    def step() -> None:
        index = node()
        if simulation and index in owners:
            space, (linear, angular, point) = simulation.space, impulse()
            pushes = space.world_vector(linear), space.world_torque(angular)
            simulation.apply_impulse(owners[index], *pushes, point and space.world_point(point))
        else:
            n.warn("no-body", f"pushed node {index}, which is not part of a body that can move")

    return step


@flow_op(
    "rigid_body/applyImpulse",
    action_sockets({"nodeIndex": INT, "linearImpulse": FLOAT3, "angularImpulse": FLOAT3}),
    extension=PHYSICS,
    usage=_pushed,
    node_indices=("nodeIndex",),
    defaults={"linearImpulse": NO_IMPULSE, "angularImpulse": NO_IMPULSE},
)
def apply_impulse(n: NodeContext) -> Step:
    """Pushes a body at its centre of mass, and spins it."""
    linear, angular = n.input("linearImpulse"), n.input("angularImpulse")
    return _push(n, lambda: (linear(), angular(), None))


@flow_op(
    "rigid_body/applyPointImpulse",
    action_sockets({"nodeIndex": INT, "impulse": FLOAT3, "position": FLOAT3}),
    extension=PHYSICS,
    usage=_pushed,
    node_indices=("nodeIndex",),
)
def apply_point_impulse(n: NodeContext) -> Step:
    """Pushes a body at a point."""
    impulse, position = n.input("impulse"), n.input("position")
    return _push(n, lambda: (impulse(), NO_IMPULSE, position()))


@flow_op(
    "rigid_body/rayCast",
    action_sockets(
        {"rayStart": FLOAT3, "rayEnd": FLOAT3, "collisionFilterIndex": INT},
        "hit",
        "miss",
        outputs={"hitNodeIndex": INT, "hitFraction": FLOAT, "hitNormal": FLOAT3},
    ),
    extension=PHYSICS,
    node_indices=("hitNodeIndex",),
    defaults={"collisionFilterIndex": -1},
    has_effect=False,
)
def ray_cast(n: NodeContext) -> Step:
    """Finds the first collider between two points, where the last physics step left them."""
    start, end, chosen = map(n.input, n.node.sockets.inputs)
    hit, miss, simulation = n.flow("hit"), n.flow("miss"), n.machine.simulation
    first = n.output("hitNodeIndex", -1)

    def step() -> Step | None:
        if simulation is None:
            return miss
        layout, index = simulation.layout, chosen()
        filter_ = layout.filters[index] if 0 <= index < len(layout.filters) else None
        space = simulation.space
        ends = space.world_point(start()), space.world_point(end())
        found = simulation.world.cast_ray(*ends, filter_)
        if found is None:
            return miss
        node = layout.bodies[found.body].colliders[found.collider].node
        n.slots[first : first + 3] = node, found.fraction, space.graph_normal(found.normal)
        n.state.invalidate_cache()
        return hit

    return step


class _TriggerEvents:
    """After each step, compares what is in the triggers that have handlers with what was."""

    def __init__(self, n: NodeContext) -> None:
        self._machine = n.machine
        self._inside: dict[int, tuple[tuple[int, int], ...]] = n.state.table("physics triggers")
        self._ahead: dict[int, tuple[tuple[int, int], ...]] = n.state.table("physics triggers next")
        self.watched: set[int] = set()
        if n.machine.simulation:
            n.machine.hooks[TRIGGERS] = Hook(self._fire)

    def _fire(self) -> None:
        events = []
        for trigger in sorted(self.watched):
            before, now = self._inside.get(trigger, ()), self._colliders_in(trigger)
            if self._machine.simulation and not self._machine.simulation.is_on:
                # A step finds what overlaps before it moves the bodies, but these have been moved.
                now, self._ahead[trigger] = self._ahead.get(trigger, now), now
            if now != before:
                self._inside[trigger] = now
                events += [(EXITED, trigger, each) for each in sorted({*before} - {*now})]
                events += [(ENTERED, trigger, each) for each in sorted({*now} - {*before})]
        for kind, trigger, nodes in events:
            self._machine.dispatch([(kind, trigger)], nodes)

    def _colliders_in(self, trigger: int) -> tuple[tuple[int, int], ...]:
        """Return the node of each collider in a trigger, with that of its motion or else -1."""
        simulation, found = self._machine.simulation, set()
        assert simulation
        for part in simulation.layout.triggers.get(trigger, ()):
            for _, key, index in simulation.world.touches(*part):
                body = simulation.layout.bodies[key]
                if not body.colliders[index].is_trigger:
                    found.add((body.colliders[index].node, -1 if body.motion is None else key))
        return tuple(sorted(found))


def _trigger_handler(name: str) -> Callable[[Callable[[NodeContext], None]], object]:
    outputs = {"colliderNodeIndex": INT, "motionNodeIndex": INT}
    return flow_op(
        f"event/rigid_body_trigger{name}",
        Sockets(outputs=outputs, flow_outputs=("out",)),
        settings={"nodeIndex": Setting(settings.integer, -1)},
        extension=PHYSICS,
        title=f"On Trigger {name}",
        usage=lambda node: Usage(
            names=(f"{NODES}/{node.config['nodeIndex']}",), trigger=node.config["nodeIndex"]
        ),
        node_indices=tuple(outputs),
    )


def _listen(n: NodeContext, kind: str) -> None:
    for socket in n.node.sockets.outputs:
        n.output(socket, -1)
    n.singleton(_TriggerEvents).watched.add(n.config["nodeIndex"])
    n.listen((kind, n.config["nodeIndex"]))


@_trigger_handler("Entered")
def trigger_entered(n: NodeContext) -> None:
    """Fires when a collider begins to overlap a trigger."""
    _listen(n, ENTERED)


@_trigger_handler("Exited")
def trigger_exited(n: NodeContext) -> None:
    """Fires when a collider no longer overlaps a trigger."""
    _listen(n, EXITED)
