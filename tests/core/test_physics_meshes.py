"""Dynamic bodies whose colliders are meshes."""

from random import Random

import numpy as np
import pytest
from flowgraph_core.maths.matrix import compose
from flowgraph_core.maths.quaternion import conjugate, rotate
from flowgraph_core.physics.bodies import Body, Collider, Pose
from flowgraph_core.physics.scaling import transformed
from flowgraph_core.physics.shapes import Box, Cylinder, Sphere, TriangleMesh
from pytest import approx
from support.worlds import sheet, world_with


def turned(profile, sides=16):
    """Return the mesh that some pairs of a radius and a height make about Y."""
    angles, count = np.arange(sides) * 2 * np.pi / sides, len(profile)
    points = [(r * np.cos(each), y, r * np.sin(each)) for each in angles for r, y in profile]
    firsts = [side * count + row for side in range(sides) for row in range(count - 1)]
    triangles = np.add.outer(firsts, [(0, 1, count + 1), (0, count + 1, count)]) % len(points)
    return TriangleMesh.of(points, triangles.reshape(-1, 3))


BARREL = turned([(0, 0), (0.5, 0), (0.5, 1), (0, 1)])
CUP = turned([(0, 0), (0.5, 0), (0.5, 1), (0.45, 1), (0.45, 0.1), (0, 0.1)])
SHELL = turned([(0, 0), (0.3, 0), (0.5, 0.5)])
WASHER = turned([(0.25, 0), (0.5, 0)])
FLOOR = Body("static", (Collider(sheet(30)),))


def dynamic(shape):
    return Body("dynamic", (Collider(shape),), mass=1)


def after(world, frames):
    for _ in range(frames):
        world.step(1 / 60)
    return world


@pytest.mark.parametrize("mesh", [BARREL, CUP, SHELL, WASHER])
def test_a_mesh_of_any_size_that_tumbles_on_a_mesh_does_not_sink(mesh):
    world, r = world_with(FLOOR), Random(1)
    for key in range(4):
        scale = tuple(r.uniform(0.5, 2) * (0.2 + key / 2) for _ in "xyz")
        pose = Pose((key * 8 - 12, r.uniform(3, 4), 0), tuple(r.gauss(0, 1) for _ in "xyzw"))
        world.add(key, dynamic(transformed(mesh, compose(*Pose(), scale))[0]), pose)
    after(world, 150)
    for key in range(4):
        place, turn = world.pose(key)
        heights = world.bodies[key].colliders[0].shape.points @ rotate((0, 1, 0), conjugate(turn))
        assert place[1] + heights.min() > -0.002


def test_meshes_stack():
    world = world_with(FLOOR)
    for key, mesh in enumerate((BARREL, CUP, BARREL)):
        world.add(key, dynamic(mesh), Pose((0, 0.3 + key * 1.3, 0)))
    assert after(world, 90).pose(2).position[1] == approx(2, abs=0.005)


@pytest.mark.parametrize(("mesh", "bottom"), [(CUP, 0.1), (SHELL, 0.0)])
def test_a_ball_reaches_the_bottom_of_a_hollow(mesh, bottom):
    world = world_with(FLOOR)
    world.add(0, dynamic(mesh))
    world.add(1, dynamic(Sphere(0.2)), Pose((0, 1.3, 0)))
    assert after(world, 60).pose(1).position[1] == approx(bottom + 0.2, abs=0.005)


def test_a_flat_ring_falls_over_a_peg():
    peg = Collider(Cylinder(1, 0.2), Pose((0, 0.5, 0)))
    world = world_with(Body("static", (peg, Collider(Box((9, 1, 9)), Pose((0, -0.5, 0))))))
    world.add(0, dynamic(WASHER), Pose((0, 1.2, 0)))
    assert after(world, 60).pose(0).position[1] == approx(0, abs=0.005)


def test_a_mesh_floor_reports_its_contacts():
    world = world_with(FLOOR)
    world.add(0, dynamic(Box((1, 1, 1))), Pose((0, 0.5, 0)))
    assert sum(each.impulse for each in after(world, 20).contacts(0)) == approx(9.81 / 60, rel=0.05)
