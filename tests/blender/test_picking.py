"""Ruling out meshes by their bounds loses no hit."""

from random import Random

import bpy
import pytest
from flowgraph_core import Builder
from mathutils import Vector
from support.inside import bring_in, module, step
from support.scenes import quad, set_on_start

picking, viewport = module("playback.picking"), module("playback.viewport")
VISIBLE = "extensions/KHR_node_visibility/visible"


@pytest.mark.parametrize("seed", range(3))
def test_rays_meet_the_same_nodes_as_when_every_mesh_is_tried(seed, monkeypatch):
    random, b = Random(seed), Builder()

    def numbers(count, size):
        return tuple(random.uniform(-size, size) for _ in range(count))

    mesh = quad(b, morphs=[(3.0, 1.0, 2.0)])
    b.root["nodes"] = [
        {"mesh": mesh, "name": f"n{i}", "translation": numbers(3, 2), "scale": numbers(3, 2)}
        for i in range(picking.MANY + 10)
    ]
    b.root["nodes"][0]["children"] = list(range(1, 10))
    b.root["nodes"][20]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    b.root["nodes"][21]["extensions"] = {"KHR_node_visibility": {"visible": True}}
    writes = {f"/nodes/{i}/rotation": Vector(numbers(4, 1)).normalized()[:] for i in range(30)}
    writes |= {f"/nodes/{i}/weights/0": 1.0 for i in range(15, 25)}
    set_on_start(b, writes | {f"/nodes/21/{VISIBLE}": False, "/nodes/21/translation": (0.0,) * 3})
    stored = bring_in(b)
    bpy.context.scene.collection.objects.link(bpy.data.objects["n30"])
    stored.id_data.objects.unlink(bpy.data.objects["n30"])
    step()
    depsgraph, actors = bpy.context.evaluated_depsgraph_get(), viewport.state.play.session.assets
    headings = [Vector(random.choice([numbers(3, 1), (0, 1, 0)])) for _ in range(600)]
    rays = [(Vector(numbers(3, 3)) - 5 * each, each.normalized()) for each in headings]

    def met():
        return [
            [hit.name for hit in picking.cast(actors, depsgraph, picking.Ray(*r))] for r in rays
        ]

    found = met()
    monkeypatch.setattr(picking, "MANY", 1000)
    assert found == met()
    assert len({node for nodes in found for node in nodes}) > 30


@pytest.mark.parametrize("seed", range(3))
def test_a_deforming_mesh_is_met_where_blender_meets_it(seed):
    random, meshes = Random(seed), module("playback.deforming_meshes")
    bpy.ops.mesh.primitive_uv_sphere_add(segments=60, ring_count=40)
    ball, met = bpy.context.object, 0
    ball.shape_key_add()
    key = ball.shape_key_add()
    for each in key.data:
        each.co += Vector([random.uniform(-0.05, 0.05) for _ in range(3)])

    def shuffle():
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.sort_elements(type="RANDOMIZE", elements={"VERT", "FACE"}, seed=seed)
        bpy.ops.object.mode_set(mode="OBJECT")

    for edit in (lambda: None, shuffle, lambda: ball.modifiers.new("Split", "TRIANGULATE")):
        edit()
        key.value = random.random()
        posed = ball.evaluated_get(bpy.context.evaluated_depsgraph_get())
        assert meshes.is_large_and_deforming(posed)
        for _ in range(100):
            origin, aim = (Vector([random.uniform(-s, s) for _ in range(3)]) for s in (2, 1))
            is_hit, wanted, _, _ = posed.ray_cast(origin, aim - origin)
            found = meshes.ray_cast(posed, origin, aim - origin)
            assert (found - wanted).length < 1e-4 if is_hit else found is None
            met += is_hit
    assert 100 < met < 300
