"""Flowlab's behaviours on Blender's objects."""

import json
import math

import bpy
import pytest
from support import inside
from support.authoring import activate, cube, ops
from support.corpus import CORPUS, needs_corpus
from support.debugging import look, shown
from support.inside import module, step

PORTS = {"Always": (0, 1), "Once": (0, 1), "Value": (3, 1), "Global": (3, 1), "Position": (4, 2)}
PORTS |= {
    "Spawn": (3, 1),
    "Destroyer": (1, 1),
    "Collision": (0, 1),
    "Timer": (3, 2),
    "RayCast": (3, 2),
    "Velocity": (3, 3),
    "Emit": (2, 1),
}
KNOWN = {"Once": "triggers", "Timer": "triggers", "Value": "logic", "Global": "logic"}


def chain(*steps):
    """Each step is a behaviour's name, the input that the one before leads to, and its settings."""
    nodes = [
        {
            "id": str(i),
            "behaviorType": f"logic.{KNOWN.get(name, 'x')}.{name}",
            "x": 200 * i,
            "y": 0,
            "v": 3 if name == "Timer" else 2,
            **dict(zip(("inputCount", "outputCount"), PORTS[name], strict=True)),
            **settings,
        }
        for i, (name, _, settings) in enumerate(steps)
    ]
    links = [[f"{i - 1}o0", f"{i}i{port}"] for i, (_, port, _) in enumerate(steps) if i]
    return {"data": {"behavior": {"v": "3", "nodes": nodes, "links": links}}}


def walking(pixels):
    return chain(("Always", 0, {}), ("Value", 1, {"startVal": pixels}), ("Position", 2, {}))


def counting(*steps):
    return chain(*steps, ("Global", 2, {"tag": "count", "dataType": 2}))


@pytest.fixture
def paste(tmp_path):
    def run(payload, *objects):
        activate(*objects)
        (tmp_path / "p.json").write_text(json.dumps(payload))
        assert ops.open_flowlab(filepath=str(tmp_path / "p.json")) == {"FINISHED"}
        return inside.stored()

    return run


def test_objects_share_a_type_and_a_duplicate_has_it_too(paste):
    first, second, still = cube("A"), cube("B", location=(0, 5, 3)), cube("C", location=(9, 0, 0))
    paste(walking(16), first, second)
    activate(first)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    step(4)
    assert [each.location[:] for each in (first, second, still, twin)] == [
        (2, 0, 0),
        (2, 5, 3),
        (9, 0, 0),
        (2, 0, 0),
    ]
    ops.stop()
    bpy.data.objects.remove(second)
    paste(walking(-32), twin)
    step(1)
    assert (first.location.x, twin.location.x) == (-1, -1)


def test_a_parent_type_runs_first_and_cannot_be_its_own_child(paste):
    base, hero = cube("Base", location=(0, 0, 9)), cube("Hero")
    paste(chain(("Once", 0, {}), ("Value", 1, {"startVal": 64}), ("Position", 0, {})), base)
    paste(walking(32), hero)
    hero.flowgraph_parent_type = "Base"
    base.flowgraph_parent_type = "Hero"
    assert (hero.flowgraph_parent_type, base.flowgraph_parent_type) == ("Base", "")
    step()
    assert hero.location.x == 3
    activate(base)
    ops.remove_flowlab()
    step()
    assert (hero.location.x, hero.flowgraph_parent_type, base.flowgraph_type) == (1, "", "")


@pytest.fixture
def shooting(paste):
    gun, shot = cube("Gun"), cube("Shot", location=(0, 0, 9))
    paste(
        chain(
            ("Timer", 0, {"delay": 1, "count": 3}),
            ("Spawn", 2, {"objectType": "Shot", "spawnX": 64, "spawnY": -32}),
        ),
        gun,
    )
    paste(chain(("Timer", 0, {"delay": 5}), ("Destroyer", 0, {})), shot)
    return gun, shot


def test_a_bake_keeps_what_was_spawned_for_as_long_as_it_lived(shooting):
    def seen():
        found = []
        for frame in range(1, 61):
            scene.frame_set(frame)
            shown = (each for each in bpy.data.objects if not each.hide_render)
            found.append(sorted(each.location[:] for each in shown))
        return found

    scene = inside.follow()
    scene.frame_end = 60
    played = seen()
    assert ops.bake() == {"FINISHED"}
    assert seen() == played and len(bpy.data.objects) == max(map(len, played)) == 5


def test_undo_during_play_neither_keeps_nor_loses_what_was_spawned(shooting):
    def shots():
        return sum(each.name.startswith("Shot") for each in bpy.data.objects)

    bpy.ops.ed.undo_push()
    step(14)
    for _ in range(2):
        bpy.ops.ed.undo_push()
    assert shots() == 3
    step(10)
    for move in (bpy.ops.ed.undo, bpy.ops.ed.redo):
        move()
        step()
        assert shots() == 4
    ops.stop()
    bpy.ops.ed.undo()
    assert shots() == 1


def test_a_render_shows_what_was_spawned(shooting, tmp_path):
    scene, counts = inside.follow(), []
    bpy.ops.object.camera_add()
    scene.camera, scene.render.engine, scene.cycles.samples = bpy.context.object, "CYCLES", 1
    scene.cycles.use_denoising = False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.frame_end, scene.frame_step, scene.render.filepath = 61, 20, str(tmp_path / "f")

    def count(_scene, depsgraph):
        counts.append(sum(each.name.startswith("Shot") for each in depsgraph.objects))

    bpy.app.handlers.frame_change_post.append(count)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        bpy.app.handlers.frame_change_post.remove(count)
    assert max(counts) == 4 and min(counts) == 0


def test_spawned_and_destroyed_objects_scrub_and_never_outlast_play(shooting, tmp_path):
    gun, shot = shooting

    def copies():
        return [each for each in bpy.data.objects if each not in (gun, shot)]

    scene = inside.follow()
    for frame, count, is_hidden in (
        (20, 3, False),
        (8, 1, False),
        (40, 2, True),
        (60, 0, True),
        (14, 2, False),
    ):
        scene.frame_set(frame)
        assert (len(copies()), shot.hide_render) == (count, is_hidden), frame
    assert copies()[0].location[:] == (2, 0, 1) and copies()[0].data == shot.data
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    assert len(copies()) == 2
    with bpy.data.libraries.load(str(tmp_path / "a.blend")) as (saved, _):
        assert sorted(saved.objects) == ["Gun", "Shot"]
    scene.flowgraph.follow_timeline = False
    step(40)
    ops.stop()
    assert not copies() and not shot.hide_render


def test_restart_keeps_the_globals_and_stop_does_not(paste):
    hero = cube("Hero")
    asset = paste(counting(("Once", 0, {})), hero)
    paste(walking(32), other := cube("Other"))
    step(5)
    ops.restart()
    step()
    assert (asset.player.variables["count"], other.location.x) == (2, 1)
    ops.stop()
    step()
    assert asset.player.variables["count"] == 1


@pytest.mark.parametrize(("place", "count"), [(1.9, 0), (1.6, 1)])
def test_detectors_go_by_the_outline_and_not_by_the_box(paste, place, count):
    cube("Wall", location=(place, 0, place), rotation_euler=(0, math.pi / 4, 0))
    asset = paste(counting(("Collision", 0, {"objectType": "Wall"})), cube("Hero"))
    step(3)
    assert asset.player.variables["count"] == count


def test_detectors_see_what_a_modifier_adds(paste):
    wall = cube("Wall", location=(-6, 0, 0))
    wall.modifiers.new("Array", "ARRAY").count = 4
    asset = paste(counting(("Collision", 0, {"objectType": "Wall"})), cube("Hero"))
    step(3)
    assert asset.player.variables["count"] == 1


def test_a_second_level_is_refused_and_does_not_overrule_the_first(paste, tmp_path):
    paste(walking(32), cube("Hero"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    paste(walking(-32), hero := bpy.data.objects["Hero"])
    with bpy.data.libraries.load(str(tmp_path / "a.blend")) as (_, wanted):
        wanted.collections = ["Flowlab Level"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    step(2)
    assert hero.location.x == -2
    assert inside.codes(wanted.collections[0].flowgraph) == ["several-assets"]


@pytest.mark.parametrize(("length", "hits"), [(80, False), (100, True)])
def test_a_ray_meets_the_outline(paste, length, hits):
    cube("Wall", location=(3, 0, 1.2), rotation_euler=(0, math.pi / 4, 0))
    asset = paste(
        counting(("Once", 0, {}), ("RayCast", 2, {"length": length})), cube("Eye", scale=(0.1,) * 3)
    )
    step()
    assert bool(asset.player.variables["count"]) == hits


@pytest.mark.parametrize(("x", "z", "hits"), [(0.1, 0, False), (0.5, 0.5, False), (1, 1, True)])
def test_a_ray_that_starts_in_the_box_hits_only_from_outside_the_outline(paste, x, z, hits):
    cube("Wall", location=(x, 0, z), rotation_euler=(0, math.pi / 4, 0))
    asset = paste(counting(("Once", 0, {}), ("RayCast", 2, {})), cube("Eye", scale=(0.1,) * 3))
    step()
    assert bool(asset.player.variables["count"]) == hits


def running(speed):
    return chain(("Always", 0, {}), ("Value", 1, {"startVal": speed}), ("Velocity", 0, {}))


def tiles(start, end):
    return [cube("Tile", location=(2 * x, x % 3, -2)) for x in range(start, end)]


def test_a_pasted_player_falls_runs_over_tiles_and_is_put_back(paste):
    tiles(-1, 4)
    cube("Wall", location=(6, 0, 0))
    paste(running(5), hero := cube("Hero", location=(0, 7, 2)))
    assert hero.flowgraph_body.movable and not bpy.data.objects["Wall"].flowgraph_body.movable
    step(90)
    assert hero.location[:] == pytest.approx((4, 7, 0), abs=0.01)
    ops.stop()
    assert hero.location[:] == (0, 7, 2)


def test_instances_are_solid_and_as_large_as_what_they_show(paste):
    kit, tile = bpy.data.collections.new("Kit"), cube("Tile", location=(0, 0, 1), scale=(3, 1, 1))
    tile.users_collection[0].objects.unlink(tile)
    kit.objects.link(tile)
    kit.instance_offset.z = 0.5
    bpy.ops.object.collection_instance_add(collection="Kit", location=(0, 0, -4))
    paste(running(0), hero := cube("Hero", location=(2, 0, 2)))
    step(90)
    assert hero.location[:] == pytest.approx((2, 0, -1.5), abs=0.01)
    ops.stop()
    bpy.data.objects["Kit"].flowgraph_body.solid = False
    step(90)
    assert hero.location.z < -9


def test_a_spawned_object_has_the_children_of_its_template(shooting):
    def fins():
        bpy.context.scene.frame_set(20)
        shown = (e for e in bpy.data.objects if e.name.startswith("Fin") and not e.hide_render)
        return sorted(each.matrix_world.translation[:] for each in shown)

    cube("Fin", shooting[1], location=(0, 3, 0))
    cube("Fin Spare", shooting[1], hide_render=True)
    scene = inside.follow()
    scene.frame_end = 60
    assert (played := fins()) == [(0, 3, 9), *[(2, 3, 1)] * 3]
    scene.frame_set(60)
    assert len(bpy.data.objects) == 4
    ops.bake()
    assert fins() == played
    ops.remove_bake()
    assert len(bpy.data.objects) == 4


def test_the_panels_settings_are_the_types_and_outlast_saving_and_renaming(paste, tmp_path):
    first, second = tiles(0, 2)
    paste(running(0), hero := cube("Hero"))
    first.flowgraph_body.solid = False
    hero.flowgraph_body.shape, hero.flowgraph_body.density = "capsule", 1
    assert hero.flowgraph_body.density == 5
    bpy.context.scene.flowgraph_level.gravity_y = 90
    second.name = "Other"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    hero, other = bpy.data.objects["Hero"], bpy.data.objects["Other"]
    assert (hero.flowgraph_body.shape, other.flowgraph_body.solid) == ("capsule", False)
    step(61)
    assert hero.location.z == pytest.approx(-45 * 27 / 64, rel=0.01)


def test_a_paste_on_one_tile_keeps_its_body_and_leaves_the_others(paste):
    first, second = tiles(0, 2)
    paste(running(0), cube("Hero", location=(0, 0, 9)))
    first.flowgraph_body.bounce = 80
    paste(walking(32), second)
    step()
    assert (first.location.x, second.location.x, second.flowgraph_body.bounce) == (0, 3, 80)


def test_a_level_with_only_bodies_plays_and_opens_in_the_editor(paste):
    paste(walking(1), cube("Gone", location=(9, 0, 0)))
    ops.remove_flowlab()
    crate = cube("Crate")
    crate.flowgraph_body.movable = True
    ops.open_editor()
    step(30)
    assert crate.location.z < -2 and not look().nodes


def test_a_polygon_has_the_outline_of_a_turned_mesh_with_its_modifiers(paste):
    bpy.ops.mesh.primitive_cone_add(vertices=4, location=(0, 0, -5), rotation=(0, 0, math.pi / 2))
    cone = bpy.context.object
    cone.scale = 4, 4, 1
    cone.modifiers.new("Lift", "DISPLACE").direction = "Z"
    eye = cube("Eye", location=(2, 0, 0))
    ray = ("RayCast", 2, {"angle": 90, "length": 4.4 * 32})
    asset, hits = paste(counting(("Once", 0, {}), ray), eye), []
    cone.flowgraph_body.shape = "polygon"
    for eye.location.x in (2, 1.6):
        step()
        hits.append(bool(asset.player.variables["count"]))
        ops.stop()
    assert hits == [False, True]


def test_bodies_scrub_and_bake(paste):
    def seen(frames):
        found = {}
        for frame in frames:
            scene.frame_set(frame)
            shown = (each for each in bpy.data.objects if not each.hide_render)
            found[frame] = sorted(v for each in shown for v in each.matrix_world.translation)
        return found

    tiles(-1, 9)
    cube("Shot", location=(9, 0, 4), scale=(0.3,) * 3)
    shots = ("Emit", 1, {"objectType": "Shot", "angle": -45, "expire": 20})
    paste(chain(("Timer", 0, {"delay": 2, "count": 0}), shots), cube("Gun"))
    scene = inside.follow()
    scene.frame_end = 40
    played = seen(range(1, 41))
    assert len(set(map(tuple, played.values()))) == 40
    assert seen([30, 3, 39, 17]).items() <= played.items()
    assert ops.bake() == {"FINISHED"}
    for frame, places in seen([5, 22, 40]).items():
        assert places == pytest.approx(played[frame], abs=1e-5)


def test_a_faulty_paste_changes_nothing(paste, tmp_path):
    asset = paste(walking(1), cube("Hero"))
    before, broken = asset.source, walking(2)
    broken["data"]["behavior"]["nodes"][1]["id"] = "0"
    for text in ("hello", "{}", json.dumps(broken)):
        (tmp_path / "p.json").write_text(text)
        with pytest.raises(RuntimeError, match="Nothing was pasted"):
            ops.open_flowlab(filepath=str(tmp_path / "p.json"))
    assert asset.source == before


@needs_corpus
@pytest.mark.parametrize("path", sorted(CORPUS.glob("flowlab/*.json")), ids=lambda path: path.stem)
def test_a_real_payload_is_kept_whole_plays_and_shows_every_page(path):
    cube("Hero")
    ops.attach_graph(filepath=str(path))
    assert module("formats.flowlab.levels").types_in(bpy.context.scene)["Hero"][
        "payload"
    ] == json.loads(path.read_bytes())
    ops.open_editor()
    step(3)
    look()
    viewer, seen = shown().viewer, set()
    for handler in viewer.outline.handlers:
        shown().turn_to(viewer.page._replace(handler=handler))
        tree = look()
        seen |= {each.index for each in tree.nodes if each.type != "FRAME"}
        assert len(tree.links) == len(viewer.layout.wires)
        frames = [each.label for each in tree.nodes if each.type == "FRAME"]
        assert frames == [each.label for each in viewer.layout.labelled_boxes]
    assert seen == {i for i, node in enumerate(viewer.graph.nodes) if node.origin == i}
