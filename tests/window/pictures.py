"""Follows the manual's steps, and retakes its pictures. It is not part of the window suite.

python3 scripts/test.py --suite window --blender 5.2 -o python_files=pictures.py
"""

import json

import browser
import pytest
from blenders import PROJECT
from make_chair import MESHES
from make_coin_run import BLEND
from PIL import Image
from support.flowlab import Sheet
from support.user import User
from support.window import EDITOR, HEIGHT, SHOWN, TREE, Window

PICTURES, EXAMPLES = PROJECT / "docs" / "pictures", PROJECT / "examples"
MOST_BYTES = 200_000
OBJECTS = "bpy.data.objects"
VIEW = "bpy.context.area.spaces.active"
SHOWN_VIEWPORT = (290, 26, 1280, 720)
"""The right of the viewport, with its sidebar."""
SHARE_PANEL, OBJECT_PANEL = 197, 283
"""How far down the window their headers are, before Play."""


@pytest.fixture
def window(blender, tmp_path):
    """A window for each picture, since they change its layout."""
    window = Window(blender, tmp_path)
    yield window
    window.close()


def save(picture, name, is_dithered=False):
    path, picture = PICTURES / f"{name}.png", picture.convert("RGB")
    palette = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=8)
    (picture.quantize(palette=palette) if is_dithered else palette).save(path, optimize=True)
    assert path.stat().st_size < MOST_BYTES


def take(window, name, box=SHOWN_VIEWPORT):
    save(window.steady_screenshot().crop(box), name)


def take_editor(window, name):
    window.wait_for(f"bool({SHOWN}) and {SHOWN}.is_framed and {SHOWN}.focus is None")
    window.xdotool("sleep", 2)
    save(window.screenshot().crop((0, 26, 1280, 720)), name)


def begin(window, blend=None):
    """Open a file or the default scene, in a viewport that is as wide as the window."""
    if blend:
        window(f"bpy.ops.wm.open_mainfile(filepath={str(blend)!r}, load_ui=False)")
    for kind in ("OUTLINER", "PROPERTIES"):
        window(f"""
            area = next(each for each in bpy.context.window.screen.areas if each.type == {kind!r})
            with bpy.context.temp_override(area=area): bpy.ops.screen.area_close()
            None
        """)
        window.settle()
    window(f"""
        eevee, space = bpy.context.scene.eevee, {VIEW}
        eevee.taa_samples, eevee.use_taa_reprojection = 4, False
        bpy.context.preferences.system.viewport_aa = 'FXAA'
        bpy.context.preferences.view.show_tooltips = False
        space.show_gizmo = space.show_region_toolbar = space.show_region_tool_header = False
        space.overlay.show_text = space.overlay.show_cursor = space.overlay.show_extras = False
        space.overlay.show_relationship_lines = False
        None
    """)
    window.show_sidebar()
    window.point((400, 150))
    return User(window)


def aim(window, place, distance):
    """Look at a place from the direction of the scene's camera."""
    window(f"""
        view = {VIEW}.region_3d
        view.view_location, view.view_distance = {place}, {distance}
        view.view_rotation = bpy.context.scene.camera.rotation_euler.to_quaternion()
        None
    """)
    window.settle()


def fold(window, *heights):
    """Close panels of the viewport's sidebar, given how far down their headers are."""
    for each in heights:
        window.click((1100, HEIGHT - each))


def chair(window, is_finished=True):
    user = begin(window, MESHES)
    aim(window, (0.12, -0.3, 0.3), 3.1)
    if is_finished:
        window(f"""
            sys.path.append({str(PROJECT / "scripts" / "in_blender")!r})
            import_module('chair_behaviours').add_all()
            {OBJECTS}['Chair'].flowgraph_behaviours[0].mute = True
            import_module('chair_behaviours').select('Brick')
            None
        """)
    return user


def door(window):
    """Make the default cube a door that a click opens."""
    user = begin(window)
    user.press("s", "y", "period", "1", "Return", "i")
    window("bpy.context.scene.frame_set(24)")
    user.press("r", "z", "9", "0", "Return", "i")
    user.run("Back and Forth")
    return user


def test_the_first_swatch(window):
    user = chair(window, is_finished=False)
    user.select("Seat", "Back", "Teal")
    user.run("Click, Set Colour")
    take(window, "configurator-swatch")


def test_the_configurator(window):
    chair(window)
    window("bpy.ops.object.select_all(action='DESELECT')\nbpy.ops.flowgraph.play()")
    for name in ("Leather", "Brick", "Arms Button", "Explode Button"):
        window.click(name)
    window.wait_for(f"{OBJECTS}['Back'].location.z > 0.9")
    window.point((400, 150))
    take(window, "configurator")


def test_playing(window):
    chair(window)
    fold(window, OBJECT_PANEL, SHARE_PANEL)
    window("bpy.ops.object.select_all(action='DESELECT')\nbpy.ops.flowgraph.play()")
    window.click("Ochre")
    window.point("Seat")
    take(window, "playing")


def test_a_door_and_a_lamp(window):
    user = door(window)
    window("bpy.ops.mesh.primitive_uv_sphere_add(location=(-1.5, -2, 0.5), radius=0.6)")
    window("bpy.ops.object.shade_smooth()")
    user.run("Hover, Light Up")
    aim(window, (0, 0, 0), 12)
    window("bpy.ops.flowgraph.play()")
    window.click("Cube")
    window.wait_for(f"round({OBJECTS}['Cube'].rotation_euler.z, 3)", 1.571)
    window.point("Sphere")
    take(window, "behaviours")


def test_a_tree_of_ones_own(window):
    user = begin(window)
    aim(window, (0, 0, 1), 12)
    user.run("New Behaviour")
    window.wait_for(f"bool({SHOWN}) and {SHOWN}.is_framed")
    user.add("click", (530, 480))
    user.drag(user.socket("On Click", "outputs", 0), (770, 470))
    user.choose("move by")
    user.click((770, 470))
    window(f"setattr({TREE}.nodes['Move By'].inputs['Offset'], 'value', (0, 0, 1))")
    window("bpy.ops.flowgraph.play()")
    window.click("Cube")
    window.wait_for(f"round({OBJECTS}['Cube'].location.z, 3)", 1)
    take_editor(window, "authoring")


def test_an_imported_file(window):
    begin(window)
    window("bpy.ops.object.delete()")
    window(f"bpy.ops.import_scene.gltf(filepath={str(EXAMPLES / 'all_lit.glb')!r})")
    window(f"frame([each for each in {OBJECTS} if each.type == 'MESH'], 'TOP')")
    window("bpy.ops.view3d.zoom(delta=-1)\nbpy.ops.flowgraph.play()")
    window.click("Tile A1")
    window.point((400, 150))
    window.xdotool("sleep", 3)
    save(window.screenshot().crop(SHOWN_VIEWPORT), "importing")


def test_the_debugger(window):
    user = chair(window)
    window(f"setattr({OBJECTS}['Brick'], 'flowgraph_selectable', False)\nbpy.ops.flowgraph.play()")
    window.click("Brick")
    take(window, "debugging-click")
    window(f"bpy.ops.flowgraph.stop()\nsetattr({OBJECTS}['Brick'], 'flowgraph_selectable', True)")
    user.select("Brick")
    window("bpy.ops.flowgraph.open_editor()")
    window.wait_for(f"bool({SHOWN}) and {SHOWN}.is_framed")
    aim(window, (0, -0.3, 0.35), 2.6)
    x, y = window(f"next(e for e in {TREE}.nodes if e.name.startswith('Set Colour')).location[:]")
    user.click(user.at(x + 90, y - 10))
    user.press("F9")
    window("bpy.ops.flowgraph.play()")
    window.click("Brick")
    window.wait_for("bool(bpy.context.scene.flowgraph.player.pause)")
    take_editor(window, "debugging-pause")


def test_instances(window):
    door(window)
    window(f"""
        door, cube = bpy.data.collections.new('Door'), {OBJECTS}['Cube']
        cube.users_collection[0].objects.unlink(cube)
        door.objects.link(cube)
        for x in (-2.5, 0, 2.5):
            bpy.ops.object.collection_instance_add(collection='Door', location=(x, 0, 0))
        bpy.ops.object.select_all(action='DESELECT')
    """)
    aim(window, (0, 0, 0), 15)
    window("bpy.ops.flowgraph.play()")
    window.click(window("at('Door.001', (0, 0, 0))"))
    window.xdotool("sleep", 3)
    take(window, "scenes", (290, 200, 990, 580))


def test_a_take_on_the_timeline(window):
    chair(window)
    fold(window, OBJECT_PANEL, SHARE_PANEL, SHARE_PANEL + 56)
    window("bpy.ops.flowgraph.play(record=True)")
    for name in ("Brick", "Explode Button", "Ochre"):
        window.click(name)
        window.xdotool("sleep", 1)
    window.xdotool("key", "Escape")
    edge = window("bpy.context.area.y") - 2
    User(window).drag((640, edge), (640, edge + 70))
    window("""
        scene = bpy.context.scene
        scene.flowgraph.follow_timeline = True
        scene.frame_set(scene.timeline_markers[2].frame - 3)
    """)
    assert window(f"{OBJECTS}['Back'].location.z > 0.8")
    take(window, "timeline", (0, 26, 1280, 776))


def test_the_export_menu(window):
    chair(window)
    window.click((42, 786))
    window.xdotool("key", "e", "sleep", 1)
    take(window, "exporting", (0, 0, 900, 640))
    window.xdotool("key", "Escape", "key", "Escape")


def test_the_web_page(window, tmp_path):
    chair(window)
    window(f"bpy.ops.flowgraph.save_page(filepath={str(tmp_path / 'Chair.html')!r})")
    with browser.launch() as chromium:
        page = chromium.open(tmp_path / "Chair.html", (900, 560))
        page.step(10)
        page.screenshot(tmp_path / "page.png")
    save(Image.open(tmp_path / "page.png"), "sharing", is_dithered=True)


def test_a_babylon_graph(window):
    begin(window)
    window(f"bpy.ops.flowgraph.attach_graph(filepath={str(EXAMPLES / 'walker.babylon.json')!r})")
    window("bpy.ops.flowgraph.open_editor()\nbpy.ops.flowgraph.play()")
    window.point("Cube")
    window.xdotool("key", "w")
    window.wait_for(f"{OBJECTS}['Cube'].location.y", 1)
    take_editor(window, "babylon")


def test_flowlab_behaviours(window):
    begin(window)
    text = (EXAMPLES / "walker.flowlab.json").read_text()
    window(f"setattr(bpy.context.window_manager, 'clipboard', {text!r})")
    window("bpy.ops.flowgraph.paste_flowlab()\nbpy.ops.flowgraph.open_editor()")
    window("setattr(bpy.context.scene.flowgraph_level, 'gravity_y', 0)")
    window("bpy.ops.view3d.view_axis(type='FRONT')\nbpy.ops.flowgraph.play()")
    window.point("Cube")
    window.xdotool("keydown", "Right")
    window.wait_for(f"{OBJECTS}['Cube'].location.x > 0")
    window.xdotool("keyup", "Right")
    take_editor(window, "flowlab")


def test_a_flowlab_choice(window):
    sheet = Sheet()
    unknown = sheet.add("Random", behaviorType="logic.logic.Dice", lo=1, hi=6, x=200)
    sheet.key("L", y=0) >> unknown["new"]
    begin(window)
    window(f"setattr(bpy.context.window_manager, 'clipboard', {json.dumps(sheet.payload)!r})")
    window("bpy.ops.flowgraph.paste_flowlab()\nbpy.ops.flowgraph.open_editor()")
    window.wait_for(f"bool({SHOWN}) and {SHOWN}.is_framed and {SHOWN}.focus is None")
    window(f"bpy.ops.flowgraph.show_node(asset={SHOWN}.uid, node={unknown.index})")
    window.wait_for(f"{SHOWN}.focus is None")
    window("""
        choice = bpy.context.scene.flowgraph_choice
        choice.behaviour = 'Random'
        choice.setting_0.key, choice.setting_1.key = 'lo', 'hi'
        None
    """)
    take(window, "flowlab-choices", (window(f"{EDITOR}.x"), 26, 1280, 720))


def test_the_flowlab_game(window):
    begin(window, BLEND)
    window("bpy.ops.flowgraph.play()")
    window.wait_for(f"round({OBJECTS}['Hero'].location.z, 1)", -9.5)
    window.xdotool("keydown", "Right")
    window.wait_for(f"round({OBJECTS}['Hero'].location.x, 1)", 12.5)
    window.xdotool("keyup", "Right")
    save(window.screenshot().crop((0, 26, 1280, 720)), "flowlab-games")
