"""Files that released versions saved open whole, play and export. See tests/fixtures/README.md."""

import json
import math
from pathlib import Path

import bpy
import flowgraph_core as fg
import pytest
from support.fidelity import building, judge
from support.fidelity.pictures import difference
from support.inside import follow, step, stored

FIXTURES = Path(__file__).parent.parent / "fixtures"
SOLUTION = ("Tile A1", "Tile B2", "Tile C2")
STAR_IS_VISIBLE = "extensions/KHR_node_visibility/visible"


def open_file(name):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / f"{name}.blend"), load_ui=False)
    return bpy.data.objects


def aim(operator, x, y, steps=70):
    """Click or hover from above, and let the result play out."""
    step()
    operator(origin=(x, y, 20), direction=(0, 0, -1))
    step(steps)
    bpy.context.view_layer.update()


def exported(folder, **options):
    """Stop Play, export, and return a player of the file, which has to be valid as it is."""
    bpy.ops.flowgraph.stop()
    assert bpy.ops.export_scene.gltf(filepath=str(folder / "out.glb"), **options) == {"FINISHED"}
    asset = fg.load(folder / "out.glb", strict=True)
    assert asset.diagnostics == []
    player = fg.Player(asset)
    player.start()
    return player


def tick(player, frames):
    player.replay(player.frame + frames)
    return player


def read(player, name, path):
    return player.get(f"/nodes/{player.inputs.node_index(name)}/{path}")


def assert_the_puzzle_is_solved_by_clicks(objects, folder):
    for tile in SOLUTION:
        assert not objects["Star"].visible_get()
        x, y, _ = objects[tile].location
        aim(bpy.ops.flowgraph.click, x + 0.2, y + 0.35, steps=2)
    assert objects["Star"].visible_get()
    player = exported(folder)
    for tile in SOLUTION:
        assert not read(player, "Star", STAR_IS_VISIBLE)
        player.select(tile)
    assert read(player, "Star", STAR_IS_VISIBLE)
    return player


def assert_a_click_bends_the_arm(objects, x, folder):
    aim(bpy.ops.flowgraph.click, x, 0)
    turn = objects["Rig"].pose.bones["Upper"].matrix_basis.to_quaternion()
    assert turn[:] == pytest.approx((0.8, 0.6, 0, 0), abs=1e-3)
    player = exported(folder)
    player.select("Arm")
    assert abs(read(tick(player, 70), "Upper", "rotation")[3]) == pytest.approx(0.8, abs=1e-3)


def test_every_fixture_is_described():
    text = (FIXTURES / "README.md").read_text("utf-8")
    assert [each.stem for each in FIXTURES.glob("*.blend") if f"`{each.stem}`" not in text] == []


@pytest.mark.parametrize("name", ["release_1_take", "format_1_take"])
def test_an_import_plays_and_exports(name, tmp_path):
    assert_the_puzzle_is_solved_by_clicks(open_file(name), tmp_path)


@pytest.mark.parametrize("name", ["release_1_take", "format_1_take"])
def test_an_imports_take_plays_on_the_timeline(name):
    star = open_file(name)["Star"]
    scene = follow(80)
    assert star.hide_render
    scene.frame_set(100)
    assert not star.hide_render


@pytest.mark.parametrize("name", ["release_1_edited", "format_2_edited"])
def test_an_edited_import_keeps_its_edit(name, tmp_path):
    objects = open_file(name)
    aim(bpy.ops.flowgraph.click, 1.65, 1.65, steps=2)
    assert objects["Board"].location[:] == pytest.approx((0, 0, -1))
    player = assert_the_puzzle_is_solved_by_clicks(objects, tmp_path)
    player.select("Board")
    assert read(player, "Board", "translation") == (0, -1, 0)


@pytest.mark.parametrize("name", ["release_1_door", "format_2_door"])
def test_the_door_opens_and_the_lamp_lights(name, tmp_path):
    objects = open_file(name)
    aim(bpy.ops.flowgraph.click, 0.5, 0)
    door = objects["Door"].matrix_world
    assert door.to_euler()[:] == pytest.approx((0, 0, math.pi / 2), abs=1e-3)
    assert door.translation[:] == pytest.approx((0, 0, 0), abs=1e-4)
    assert objects["Bulb"].data.energy == 0
    aim(bpy.ops.flowgraph.hover, 3.1, 0.05)
    assert objects["Bulb"].data.energy > 0
    player = exported(tmp_path, export_lights=True)
    player.select("Door")
    player.hover("Lamp")
    matrix = read(tick(player, 70), "Door", "globalMatrix")
    assert (*matrix[:3], *matrix[12:15]) == pytest.approx((0, 0, -1, 0, 0, 0), abs=1e-3)
    assert player.get("/extensions/KHR_lights_punctual/lights/0/intensity") > 0


def test_the_rig_beside_the_door_bends(tmp_path):
    assert_a_click_bends_the_arm(open_file("release_1_door"), -3, tmp_path)


def test_the_doors_take_plays_on_the_timeline():
    door = open_file("release_1_door")["Door"]
    bpy.context.scene.flowgraph.follow_timeline = True
    bpy.context.scene.frame_set(60)
    assert door.matrix_world.to_euler().z == pytest.approx(math.pi / 2, abs=1e-3)


def test_an_asset_with_a_loop_of_parents_plays_and_exports(tmp_path):
    assert_a_click_bends_the_arm(open_file("release_1_parent_loop"), 0, tmp_path)


def test_an_override_of_an_import_with_shape_keys_is_saved_and_plays(tmp_path):
    open_file("release_1_face")
    linked = building.load_collection(building.save_and_clear(tmp_path / "f.blend"), "face", True)
    linked.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    for _ in range(2):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    _, pictures = judge.compare(tmp_path / "out.glb", [judge.click()])
    assert difference(*pictures)


def test_an_attached_babylon_graph_plays():
    cube = open_file("release_1_babylon")["Cube"]
    aim(bpy.ops.flowgraph.click, 0, 0, steps=2)
    assert cube.location[:] == pytest.approx((0, 0, 2))


def test_a_flowlab_level_plays():
    open_file("release_1_flowlab")
    aim(bpy.ops.flowgraph.click, 0, 0, steps=4)
    assert stored().player.variables["score"] == 10


def test_a_flowlab_level_falls_by_the_new_rules_and_is_upgraded_by_an_edit():
    cube = open_file("release_1_flowlab")["Cube"]
    before = json.loads(stored().source)["extensions"]["FLOWGRAPH_flowlab"]
    step(30)
    assert cube.location.z < -2
    bpy.ops.flowgraph.stop()
    cube.flowgraph_body.affected_by_gravity = False
    after = json.loads(stored().source)["extensions"]["FLOWGRAPH_flowlab"]
    assert (before["format"], after["format"]) == (1, 3)
    assert after["types"] == [{**before["types"][0], "body": {"affectedByGravity": False}}]
    step(30)
    assert cube.location.z == 0


@pytest.mark.parametrize("name", ["release_1_babylon", "release_1_flowlab"])
def test_a_scene_of_another_format_exports_its_objects(name, tmp_path):
    open_file(name)
    step()
    bpy.ops.flowgraph.stop()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    assert fg.load(tmp_path / "out.glb").scene.names["/nodes"] == ["Cube"]


def test_an_autosave_opens_with_its_authored_values(tmp_path):
    objects = open_file("release_1_autosave")
    assert objects["Tile B2"].scale[:] == (1, 1, 1) and objects["Star"].hide_render
    assert_the_puzzle_is_solved_by_clicks(objects, tmp_path)
