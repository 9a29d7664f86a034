"""Lets the bodies of several programs meet, as they do in the one world of an exported file.

Every program that uses physics has all of the scene's bodies, but only one simulates them. The
others are told where the bodies are, so their rays and triggers work, and what they do to a body
reaches the first as a change of its velocity or of another property.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from ...core.formats.gltf.references import references
from ...core.runtime.operation import operation_of
from ...core.scene.model import NODES
from ...core.scene.rigid_bodies import ImplicitShape, MotionSlot, SceneBodies
from ...core.scene_usage import named_slots, written_slots
from .running_asset import RunningAsset

VELOCITIES = (MotionSlot.LINEAR_VELOCITY, MotionSlot.ANGULAR_VELOCITY)


class BodySlot(NamedTuple):
    """One program's slot for a property of a body, a collider or a joint."""

    key: Hashable
    """The same in every program."""
    slot: int
    may_change: bool
    body: int | None = None
    """For a velocity, the node of its body."""
    scale: float = 1.0
    """What the value is multiplied by in Blender's world."""


class SharedBodies:
    """The programs that have bodies, and what each needs to know of them."""

    def __init__(self, assets: Sequence[RunningAsset]) -> None:
        having = [each for each in assets if each.player.machine.simulation]
        # A format that is not exported may have contact events, which need the real simulation.
        # The scene's behaviours come last, and have the world's own space.
        order = sorted(having, key=lambda each: not each.player.graph.format.is_editable)
        self.leader = order[-1] if order else None
        self.followers = order[:-1]
        self._idle = {each: _body_slots(each) - _needed_slots(each) for each in self.followers}
        for each in having:
            each.set_simulating(each is self.leader)

    def needs(self, running: RunningAsset, slots: Sequence[int]) -> bool:
        """Whether a program has to be told when another changes some of its slots."""
        return running not in self._idle or not self._idle[running].issuperset(slots)

    def slots_of(self, running: RunningAsset) -> Iterator[BodySlot]:
        """Yield the slots that a program may share with others, besides transforms."""
        if not (self.followers and running.player.machine.simulation):
            return
        layout, scene_map = _layout(running), running.program.scene_map
        written, nodes = written_slots(running.player.graph, running.player.scene), scene_map.nodes
        for node, body in layout.bodies.items():
            for part, slot in _motion_slots(layout, node):
                key, is_velocity = (nodes[node].place, part), part in VELOCITIES
                scale = scene_map.world_scale if part == MotionSlot.LINEAR_VELOCITY else 1.0
                may_change = is_velocity or slot in written
                yield BodySlot(key, slot, may_change, node if is_velocity else None, scale)
            for own, shape, material, _, is_trigger in body.colliders:
                sizes = shape.slots if isinstance(shape, ImplicitShape) else ()
                for kind, slots in enumerate((sizes, material.slots if material else ())):
                    yield from _numbered((nodes[own].place, is_trigger, kind), slots, written)
        for node, joint in layout.joints.items():
            if nodes[node].object:
                yield from _numbered((nodes[node].place, "joint"), joint.slots, written)


def _numbered(owner: Hashable, slots: Sequence[int], written: set[int]) -> Iterator[BodySlot]:
    return (BodySlot((owner, part), slot, slot in written) for part, slot in enumerate(slots))


def _layout(running: RunningAsset) -> SceneBodies:
    assert running.player.scene.bodies
    return running.player.scene.bodies


def _motion_slots(layout: SceneBodies, node: int) -> list[tuple[MotionSlot, int]]:
    first = layout.bodies[node].motion
    return [] if first is None else [(each, first + each) for each in MotionSlot]


def _body_slots(running: RunningAsset) -> set[int]:
    layout = _layout(running)
    return layout.slots.union(*map(running.player.scene.transform_slots, layout.nodes))


def _needed_slots(running: RunningAsset) -> set[int]:
    """Return the slots on which a graph depends, if it does not simulate the bodies itself."""
    graph, scene, layout = running.player.graph, running.player.scene, _layout(running)
    named = {each.member for each in references(graph) if each.collection == NODES}
    is_any = None in named or not graph.format.is_editable
    bodies = layout.bodies.keys() if is_any else {layout.owners.get(e or 0) for e in named}
    found = named_slots(graph, scene) | written_slots(graph, scene)
    for node in (each for each in bodies if each is not None):
        found.update(slot for _, slot in _motion_slots(layout, node))
        found.update(*map(scene.transform_slots, scene.ancestry(node)))
    finds_nodes = (set(operation_of(n).node_indices) & {*n.sockets.outputs} for n in graph.nodes)
    if is_any or any(finds_nodes):
        motions = {slot for node in layout.bodies for _, slot in _motion_slots(layout, node)}
        found.update(layout.slots - motions, *map(scene.transform_slots, layout.nodes))
    return found
