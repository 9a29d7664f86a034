"""Picking follows the picture, and ruling out meshes and faces loses no hit."""

from random import Random

import bpy
import pytest
from flowgraph_core import Builder
from mathutils import Vector
from support import scenes, takes
from support.authoring import cube
from support.inside import bring_in, module, step
from support.scenes import quad, set_on_start
from support.watching import watcher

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
    if seed:
        bpy.ops.mesh.primitive_uv_sphere_add(segments=60, ring_count=40)
    else:  # Its vertices are in rows.
        bpy.ops.mesh.primitive_torus_add(major_segments=31, minor_segments=99, minor_radius=0.6)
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
        meshes.compare_faces_next()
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


def pick(x=0.0, flag="selectable"):
    """The asset and node that a ray along glTF's -Z meets."""
    actors = viewport.state.play.session.assets
    ray = picking.Ray(Vector((x, -50, 0.1)), Vector((0, 1, 0)))
    hit = picking.first(picking.cast(actors, bpy.context.evaluated_depsgraph_get(), ray), flag)
    return hit and next((running.name, node) for running, node in hit.nodes.items())


def test_picking_passes_unselectable_nodes_and_hits_invisible_ones():
    b = scenes.named("Mist", "Glass", "Wall")
    b.add("nodes", {"name": "Weather", "children": [0]})
    for index, node in enumerate(b.root["nodes"][:3]):
        node["translation"] = [0, 0, -index]
    scenes.put(b.root, "/nodes/3/extensions/KHR_node_selectability/selectable", False)
    scenes.put(b.root, "/nodes/1/extensions/KHR_node_visibility/visible", False)
    b.node("event/onStart")
    asset = bring_in(b)
    step()
    assert (pick(), pick(flag="hoverable"), pick(x=9)) == (("asset", 1), ("asset", 0), None)
    asset.player.set("/nodes/1/translation", (9, 0, 0))
    step()
    assert (pick(), pick(x=9)) == (("asset", 2), ("asset", 1))
    asset.player.set("/nodes/2/scale", (0, 0, 0))
    step()
    assert pick() is None


def test_picking_follows_skins_and_morphs():
    b = Builder(skins=[{"joints": [1]}])
    joints, weights = b.accessor([(0, 0, 0, 0)] * 4, "B"), b.accessor([(1.0, 0.0, 0.0, 0.0)] * 4)
    mesh = scenes.quad(b, morphs=[(10.0, 0.0, 0.0)], JOINTS_0=joints, WEIGHTS_0=weights)
    b.root["nodes"] = [{"mesh": mesh, "skin": 0}, {"name": "Joint"}]
    bring_in(
        scenes.set_on_start(
            b, {"/nodes/0/weights/0": 1.0, "/nodes/1/translation": (20.0, 0.0, 0.0)}
        )
    )
    step()
    assert [pick(x) for x in (0, 10, 20, 30)] == [None, None, None, ("asset", 0)]


def test_two_imports_have_their_own_picks():
    for _ in range(2):
        bring_in(watcher())
    bpy.data.objects["asset.001 Root"].location.x = 5
    step()
    assert (pick(0), pick(5)) == (("asset", 0), ("asset.001", 0))


def test_a_click_follows_an_edit_of_the_faces_at_once_and_a_hover_soon():
    def triangle_at(x):
        """Give the mesh's last face the three loose vertices at one place."""
        for corner, loop in enumerate(mesh.loops[-3:]):
            loop.vertex_index = 3 * x + corner
        mesh.update(calc_edges=True)

    meshes, mesh = module("playback.deforming_meshes"), (holder := cube("Sheet")).data
    corners = [(3 * x + a, b, 0) for x in range(3) for a, b in ((-1, -1), (1, -1), (0, 1))]
    mesh.clear_geometry()
    mesh.from_pydata(corners, [], [(6, 7, 8)] * meshes.MANY_FACES + [(0, 1, 2)])
    holder.shape_key_add()
    takes.on_click(holder, "moveBy", {"offset": (0, 0, 1)})
    bpy.ops.flowgraph.play()
    play, down = viewport.state.play, picking.Ray(Vector((0, 0, 5)), Vector((0, 0, -1)))
    assert play.mouse.cast(play.session.assets, down)
    triangle_at(1)
    hovers = [play.mouse.cast(play.session.assets, down) for _ in range(meshes.TRUSTED_RAYS + 1)]
    assert not hovers[-1]
    triangle_at(0)
    takes.click()
    step(3)
    assert holder.location.z > 0
