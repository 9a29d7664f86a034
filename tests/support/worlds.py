"""Physics worlds without a file."""

from flowgraph_core.physics.shapes import TriangleMesh
from flowgraph_core.physics.world import World
from flowgraph_core.runtime.state import State
from pytest import fail


def sheet(half):
    corners = [(-half, 0, -half), (-half, 0, half), (half, 0, half), (half, 0, -half)]
    return TriangleMesh.of(corners, [(0, 1, 2), (0, 2, 3)])


def world_with(floor):
    world = World(State(0, []), fail)
    world.is_in_metres, world.gravity = True, (0, -9.81, 0)
    world.add(-1, floor)
    return world
