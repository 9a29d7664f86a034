"""Play as an artist meets it: the panel, the mouse, and what else they may do meanwhile."""

import random
import subprocess
import sys

import pytest
from blenders import PROJECT
from make_example import EXAMPLE
from PIL import Image
from support import scenes
from support.window import Window

PLAY = "addon('playback.viewport').state.play"
DRAG = "sleep 0.1 mousemove_relative 40 10 sleep 0.1"
LEFT_BEHIND = "[each.bl_idname for each in bpy.context.window.modal_operators], timer_runs()"


def button_and_lamp():
    b = scenes.named("Button", "Lamp")
    b.root["nodes"][1]["translation"] = [3, 0, 0]
    select, clicks = b.node("event/onSelect", {"nodeIndex": 0}), b.variable("clicks", 0)
    select.to(
        b.set(clicks, b.math("add", b.get(clicks), 1)),
        b.set(b.variable("point", (0.0,) * 3), select["selectionPoint"]),
        b.pointer("set", "/nodes/1/scale", "float3", value=(0.5,) * 3),
    )
    hovered = b.variable("hovered", False)
    for kind in ("In", "Out"):
        b.node(f"event/onHover{kind}", {"nodeIndex": 0}).to(b.set(hovered, kind == "In"))
    return scenes.watch(b, "/extensions/KHR_interactivity/activeCamera/position", "float3", "eye")


@pytest.fixture
def playing(window, tmp_path):
    window.open(button_and_lamp().save(tmp_path / "asset.glb"))
    window(
        """
        frame(bpy.data.objects, 'FRONT')
        bpy.context.region.data.view_distance = 14
        bpy.ops.ed.undo_push()
    """
    )
    window.point((100, 200))
    window("bpy.ops.flowgraph.play()")
    return window


def variable(name):
    return f"stored().player.variables[{name!r}]"


def test_the_panels_buttons(window, tmp_path, screenshots):
    window.open(button_and_lamp().save(tmp_path / "asset.glb"))
    x, y, width, height = window.show_sidebar()
    left, right, upper, lower = x + width // 4, x + width * 2 // 3, y + height - 52, y + height - 82
    window.click((left, upper))
    window.wait_for("stored().player.frame > 20")
    window.click((left, upper))
    frame = window("stored().player.frame")
    window.click((left, lower))
    assert window("stored().player.frame") == frame + 1
    window.screenshot(screenshots / "paused.png")
    window("stored().player.select('Button')")
    window.click((right, lower))
    assert window(f"{variable('clicks')}, {PLAY}.is_paused") == [0, False]
    window.click((right, upper))
    window.point((100, 200))
    assert window("stored().player") is None and window(LEFT_BEHIND) == [[], False]


def test_idle_play_asks_for_no_redraw(playing):
    playing.point((100, 200))
    playing.steady_screenshot()
    playing("""
        draws, kind = [], bpy.types.SpaceView3D
        counter = kind.draw_handler_add(lambda: draws.append(1), (), 'WINDOW', 'POST_PIXEL')
        None
    """)
    playing.settle()
    before, frame = playing("len(draws), stored().player.frame")
    playing.wait_for(f"stored().player.frame > {frame + 30}")
    assert playing("kind.draw_handler_remove(counter, 'WINDOW')\nlen(draws)") == before


def test_clicks_hover_and_the_cursor(playing):
    playing.point("Button")
    playing.wait_for(f"{variable('hovered')}, {PLAY}.mouse.has_hand", [True, True])
    playing.xdotool("click", "--repeat", 2, "--delay", 40, 1)
    assert playing(f"{variable('clicks')}, bpy.context.selected_objects") == [2, []]
    assert playing(variable("point")) == pytest.approx((0, 0, 0), abs=0.05)
    playing.click("Lamp")
    playing.wait_for(f"{variable('hovered')}, {PLAY}.mouse.has_hand", [False, False])
    assert playing("[each.name for each in bpy.context.selected_objects]") == ["Lamp"]
    playing.xdotool("key", "Escape")
    assert playing("bpy.data.objects['Lamp'].scale") == [1, 1, 1]


def test_hover_follows_an_object_that_moves_under_a_resting_mouse(playing):
    playing.point("Button")
    playing.wait_for(variable("hovered"))
    playing("stored().player.set('/nodes/0/translation', (0, 5, 0))")
    playing.wait_for(variable("hovered"), False)


@pytest.mark.parametrize(
    "gesture",
    [
        f"mousedown 2 {DRAG} {DRAG} mouseup 2",
        f"keydown shift mousedown 2 {DRAG} {DRAG} mouseup 2 keyup shift",
        "click 4 click 4",
    ],
    ids=["orbit", "pan", "zoom"],
)
def test_navigation_works_and_moves_the_active_camera(playing, gesture):
    playing.point("Button")
    before = playing(variable("eye"))
    playing.xdotool(*gesture.split())
    playing.wait_for(f"(Vector({variable('eye')}) - Vector({before})).length > 0.1")
    x, y, z = playing("""
        view = bpy.context.region.data
        view.view_location + view.view_rotation @ Vector((0, 0, view.view_distance))
    """)
    playing.wait_for(f"(Vector({variable('eye')}) - Vector({(x, z, -y)})).length < 1e-3")


def test_a_real_drag_is_seen_by_the_graph(window, tmp_path):
    window.open(
        scenes.watch(scenes.named("A"), "/nodes/0/translation", "float3").save(tmp_path / "a.glb")
    )
    window("frame(bpy.data.objects, 'FRONT')\nbpy.ops.flowgraph.play()")
    window.click("A")
    window.xdotool("key", "g", "sleep", 0.3, "key", "x", "2", "Return")
    window.wait_for(variable("seen"), [2, 0, 0])


def test_a_recording_becomes_a_take_and_bakes_with_progress(playing, screenshots):
    playing("bpy.ops.flowgraph.play(record=True)")
    playing.click("Button")
    playing.xdotool("key", "Escape")
    playing(
        """
        scene = bpy.context.scene
        scene.flowgraph.follow_timeline = True
        scene.frame_set(scene.timeline_markers[-1].frame)
    """
    )
    assert playing(variable("clicks")) == 1
    playing.show_sidebar()
    playing("bpy.context.scene.frame_end = 10**6\nbpy.ops.flowgraph.bake('INVOKE_DEFAULT')")
    playing.wait_for("addon('ui.bake').state.progress is not None")
    playing.screenshot(screenshots / "baking.png")
    playing.xdotool("key", "Escape")
    assert playing("len(bpy.data.actions), addon('ui.bake').state.progress") == [0, None]
    playing("scene.frame_end = scene.frame_current\nbpy.ops.flowgraph.bake('INVOKE_DEFAULT')")
    playing.wait_for("len(bpy.data.actions)", 1)


def test_an_endless_loop_leaves_blender_usable(window, tmp_path, screenshots):
    b = scenes.named("A")
    b.node("event/onSelect", {"nodeIndex": 0}).to(
        b.log("Off we go"), b.node("flow/while", condition=True)
    )
    b.math("pi")
    window.open(b.save(tmp_path / "endless.glb"))
    window("frame(bpy.data.objects, 'FRONT')\nbpy.ops.flowgraph.play()")
    window.show_sidebar()
    window.click("A")
    assert window("stored().player.stopped.code") == "work-limit"
    window.screenshot(screenshots / "endless.png")
    window.xdotool("key", "Escape")
    assert window("stored().player") is None


def test_the_check_panel(window, tmp_path, screenshots):
    b = scenes.named("Button", "Door")
    b.root["nodes"][1]["translation"] = [3, 0, 0]
    b.node("event/onSelect", {"nodeIndex": 0}).to(scenes.write(b, "/nodes/1/scale", 2.0))
    window.open(b.save(tmp_path / "door.glb"))
    x, y, width, height = window.show_sidebar()
    window("bpy.ops.flowgraph.check()\nbpy.ops.flowgraph.select_finding(index=0)")
    window.point((x + width // 2, y + height // 2))
    window.xdotool("click", "--repeat", 20, "--delay", 10, 5)
    window.screenshot(screenshots / "check.png")
    assert window("[each.name for each in bpy.context.selected_objects]") == ["Door"]


def test_rendering_from_the_interface(window, tmp_path):
    """Here Blender changes frames from another thread."""
    window.open(EXAMPLE)
    window(f"""
        bpy.ops.flowgraph.load_take(filepath={str(EXAMPLE.with_name("all_lit.scenario.json"))!r})
        bpy.ops.object.camera_add(align="WORLD", location=(0, 0, 9), rotation=(0, 0, 0))
        scene = bpy.context.scene
        scene.camera, scene.flowgraph.follow_timeline = bpy.context.object, True
        scene.frame_end, scene.frame_step, scene.render.engine = 49, 8, "BLENDER_WORKBENCH"
        scene.render.resolution_x = scene.render.resolution_y = 32
        scene.render.filepath = {str(tmp_path / "##")!r}
        bpy.context.preferences.view.render_display_type = "NONE"
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    """)
    window.wait_for(f"Path({str(tmp_path / '49.png')!r}).exists()")
    window.wait_for("bpy.app.is_job_running('RENDER')", False)
    first, last = (
        Image.open(tmp_path / f"{frame}.png").getpixel((10, 10)) for frame in ("01", "49")
    )
    assert first[0] < first[2] and last[0] > last[2], "the corner tile turns from blue to amber"
    window("scene.flowgraph.follow_timeline = False\nNone")
    assert window("bpy.data.objects['Star'].hide_render")


def test_a_take_that_turns_keys_off_starts_again_during_a_render(window, tmp_path):
    """Each new start visits the take's frame, from the render's thread."""
    window.open(EXAMPLE)
    window(f"""
        bpy.context.scene.render.engine = "BLENDER_WORKBENCH"  # It has no Material Preview.
        scene, shown = bpy.context.scene, []
        bpy.ops.object.camera_add(location=(0, 0, 9))
        scene.camera = bpy.context.object
        bpy.ops.mesh.primitive_cube_add()
        spun = bpy.context.object
        for keyed in (1, 21):
            spun.location.x = keyed
            spun.keyframe_insert("location", frame=keyed)
            spun.keyframe_insert("rotation_euler", frame=keyed)
        bpy.ops.flowgraph.add_behaviour(kind="SPIN")
        scene.frame_set(1)
        bpy.ops.flowgraph.play(record=True)
        bpy.ops.flowgraph.stop()
        scene.frame_set(15)
        scene.flowgraph.follow_timeline = True

        def note(_, graph):
            if graph.mode == "RENDER":
                shown.append((scene.frame_current, spun.evaluated_get(graph).location.x))
                scene.flowgraph.seed += 1

        bpy.app.handlers.frame_change_post.append(note)
        scene.frame_end, scene.frame_step = 21, 5
        scene.render.resolution_x = scene.render.resolution_y = 32
        scene.render.filepath = {str(tmp_path / "##")!r}
        bpy.context.preferences.view.render_display_type = "NONE"
        scene.flowgraph.seed += 1
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    """)
    window.wait_for(f"Path({str(tmp_path / '21.png')!r}).exists()")
    window.wait_for("bpy.app.is_job_running('RENDER')", False)
    window("bpy.app.handlers.frame_change_post.remove(note)")
    assert window("sorted(map(list, set(shown)))") == [[frame, 1] for frame in range(1, 22, 5)]
    assert window("scene.frame_current") == 15


ENDINGS = {
    "open": "bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)",
    "switch scene": "setattr(bpy.context.window, 'scene', bpy.data.scenes.new('Other'))",
    "close viewport": "bpy.ops.screen.area_close()",
    "disable": "bpy.ops.preferences.addon_disable(module=EXTENSION)",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_play_ends_cleanly(playing, ending):
    playing.click("Button")
    playing(ENDINGS[ending])
    playing.point((100, 200))
    playing.point((110, 200))
    assert playing(LEFT_BEHIND) == [[], False]
    assert playing("[each.scale.x for each in bpy.data.objects if each.scale.x != 1]") == []
    playing("bpy.ops.preferences.addon_enable(module=EXTENSION)")


def test_a_random_mix_of_keys_during_play(playing):
    chance = random.Random(4)
    for keys in chance.choices(
        ["ctrl+z", "ctrl+shift+z", "a Delete", "a", "alt+a", "Tab Tab", "space space"], k=20
    ):
        if playing("'Button' in bpy.context.scene.objects and stored().player is not None"):
            playing.click("Button")
        playing.xdotool("key", *keys.split())
    playing.xdotool("key", "Escape")
    playing.point((100, 200))
    assert playing("[each.scale.x for each in bpy.data.objects if each.scale.x != 1]") == []
    assert playing(LEFT_BEHIND) == [[], False]


def test_disabling_and_starting_again_with_no_event_between(playing):
    again = f"{ENDINGS['disable']}\nbpy.ops.preferences.addon_enable(module=EXTENSION)\n"
    playing(again + "bpy.context.scene.frame_end = 10**6\nbpy.ops.flowgraph.bake('INVOKE_DEFAULT')")
    playing(again + "bpy.ops.flowgraph.play()")
    playing.click("Button")
    assert playing(variable("clicks") + ", addon('ui.bake').state.progress") == [1, None]
    playing.xdotool("key", "Escape")
    assert playing(LEFT_BEHIND) == [[], False]


def test_a_random_mix_of_everything_during_play(playing, tmp_path):
    saved, area = str(tmp_path / "a.blend"), "bpy.context.window.screen.areas[position]"
    playing("position = bpy.context.window.screen.areas[:].index(bpy.context.area)\nNone")
    actions = [
        ["bpy.ops.ed.undo_push()", "bpy.ops.ed.undo()", "bpy.ops.ed.redo()"],
        ["setattr(bpy.data.objects[0], 'name', 'Renamed')"],
        ["bpy.data.objects.remove(bpy.data.objects[0])"],
        [
            f"bpy.ops.wm.save_as_mainfile(filepath={saved!r})",
            f"bpy.ops.wm.open_mainfile(filepath={saved!r})",
        ],
        [ENDINGS["switch scene"], "bpy.data.scenes.remove(bpy.context.scene)"],
        [f"setattr({area}, 'type', {kind!r})" for kind in ("CONSOLE", "VIEW_3D")],
        [ENDINGS["disable"], "bpy.ops.preferences.addon_enable(module=EXTENSION)"],
    ]
    for action in random.Random(0).sample(actions * 2, k=2 * len(actions)):
        playing(
            "bpy.ops.flowgraph.play()\nstored().player.select('Button')\nbpy.ops.ed.undo_push()"
        )
        for code in action:
            playing.settle()
            playing(code)
    playing.xdotool("key", "Escape")
    playing.point((100, 200))
    assert playing("[each.scale.x for each in bpy.data.objects if each.scale.x != 1]") == []
    assert playing(LEFT_BEHIND) == [[], False]


def test_the_demo_plays_in_a_window(blender, tmp_path, screenshots):
    window = Window(blender, tmp_path, PROJECT / "scripts/in_blender/play_example.py")
    try:
        window.wait_for(f"{PLAY} is not None")
        window("setattr(bpy.context.scene.eevee, 'taa_samples', 1)")
        window.click("Arms Button")
        window.wait_for("bpy.data.objects['Arms Steel'].visible_get()")
        window.screenshot(screenshots / "Demo.png")
        assert "Traceback" not in window.output()
    finally:
        window.close()


def test_the_demo_plays_without_a_display(blender, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    done = subprocess.run(
        [sys.executable, PROJECT / "scripts/demo.py"], capture_output=True, text=True
    )
    assert done.returncode == 0 and "Leather, steel arms, the back at 0.9" in done.stdout


def test_a_finding_leads_to_its_node(window, tmp_path, screenshots):
    window.open(scenes.named("Door").save(tmp_path / "door.glb"))
    window(
        "bpy.context.view_layer.objects.active = bpy.data.objects['Door']\n"
        "bpy.ops.flowgraph.add_behaviour(kind='SPIN')\n"
        "tree = bpy.data.objects['Door'].flowgraph_behaviours[0].tree\n"
        "kinds = map(addon('nodes.node_data').node_idname, ['event/onStart', 'flow/setDelay'])\n"
        "start, wait = map(tree.nodes.new, kinds)\n"
        "wait.name, wait.location, start.location = 'Pause', (0, -400), (-250, -400)\n"
        "wait.inputs['Duration'].value = -1\n"
        "tree.nodes.active = start\n"
        "bool(tree.links.new(start.outputs[0], wait.inputs[0]))"
    )
    x, y, width, height = window.show_sidebar()
    window("bpy.ops.flowgraph.check()")
    window.point((x + width // 2, y + height // 2))
    window.xdotool("click", "--repeat", 30, "--delay", 10, 5)
    window.screenshot(screenshots / "finding.png")
    window(
        "check = addon('ui.check')\n"
        "findings = check._chosen_result(bpy.context)['diagnostics']\n"
        "(found,) = (each for each in findings if each['code'] == 'unhandled-err')\n"
        "uid = check.chosen_source(bpy.context).uid\n"
        "bpy.ops.flowgraph.show_node(asset=uid, location=check.node_of(found))"
    )
    editors = "(a for a in bpy.context.window.screen.areas if a.type == 'NODE_EDITOR')"
    window.wait_for(f"[a.spaces.active.edit_tree.nodes.active.name for a in {editors}]", ["Pause"])
    window.steady_screenshot(screenshots / "finding_node.png")
