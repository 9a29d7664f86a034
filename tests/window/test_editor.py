"""The debugger, worked with real window events. Each planted fault is found."""

from itertools import combinations

from support import planted
from support.corpus import MODELS, needs_corpus
from support.window import EDITOR, MARKS, SHOWN, TREE

pytestmark = needs_corpus
CLICK = "addon('playback.current_session').state.last.click"
REMARKS = f"[each[:2] for each in {CLICK}.remarks if each.is_fault]"


def debug(window, path, axis="TOP"):
    window.open(path)
    if axis:
        window(f"frame([each for each in bpy.data.objects if each.type == 'MESH'], {axis!r})")
    else:
        window("look_through(bpy.data.objects['Main Camera'])")
    window("bpy.ops.flowgraph.open_editor()")
    window.wait_for(f"bool({SHOWN}) and {SHOWN}.is_framed and {SHOWN}.focus is None")
    window("bpy.ops.flowgraph.play()")


def press(window, key):
    window.point(window(f"{EDITOR}.x + 100, {EDITOR}.y + 30"))
    window.xdotool("key", key)
    window.wait_for(f"{SHOWN}.is_framed and {SHOWN}.focus is None")


def show(window, node):
    window(f"bpy.ops.flowgraph.show_node(asset={SHOWN}.uid, node={node})")
    window.wait_for(f"{SHOWN}.is_framed and {SHOWN}.focus is None")


def is_in_view(window, node):
    return window(f"""
        regions = {{region.type: region for region in {EDITOR}.regions}}
        view = regions['WINDOW']
        x, y = view.view2d.view_to_region(*{TREE}.nodes['{node}'].location, clip=False)
        0 < x < regions['UI'].x - view.x - 100 and 50 < y < view.height
    """)


def test_a_wrong_node_index(window, tmp_path, screenshots):
    debug(window, planted.planted(planted.wrong_index, tmp_path))
    window.click("Button 5")
    assert "Button 5" in window(REMARKS)[0][0] and "no On Select handler" in window(REMARKS)[0][0]
    window("setattr(bpy.context.window_manager.flowgraph_lists, 'search', 'select button 6')")
    assert window("[e.node for e in bpy.context.window_manager.flowgraph_lists.entries]") == [
        50,
        51,
    ]
    show(window, 51)
    assert is_in_view(window, 51)
    window.screenshot(screenshots / "Wrong index.png")


def test_an_inverted_branch(window, tmp_path, screenshots):
    debug(window, planted.planted(planted.inverted_branch, tmp_path), axis=None)
    window.click("Quad")
    assert 34 in [node for _, node in window(REMARKS)]
    show(window, 34)
    assert window(f"[{MARKS}[n].status.name == 'NEVER_RUN' for n in ('34', '35')]") == [False, True]
    window.screenshot(screenshots / "Inverted branch.png")


def test_a_nan_and_then_stepping_with_the_keys(window, tmp_path, screenshots):
    debug(window, planted.planted(planted.nan, tmp_path))
    window("setattr(bpy.context.window_manager.flowgraph, 'on_nan', True)")
    window.click("Button 7")
    window.wait_for("stored().player.pause and stored().player.pause.culprit", 16)
    window.wait_for(f"{TREE}.nodes.active.name", "43")
    window.wait_for(f"{SHOWN}.focus is None")
    colours = window.screenshot(screenshots / "NaN.png").getcolors(1 << 20)
    assert sum(count for count, (r, g, b) in colours if r > 250 and 160 < g < 172 and b < 20) > 500
    press(window, "F7")
    assert window("stored().player.pause.node") == 34 and is_in_view(window, 34)
    press(window, "F9")
    assert window("bpy.context.scene.flowgraph_breakpoints.entries[0].node") == "34"
    for _ in range(2):
        press(window, "ctrl+space")
        assert window("stored().player.pause.node") == 34
    press(window, "F11")
    assert window("stored().player.pause.node") == 43
    window("setattr(bpy.context.window_manager.flowgraph, 'on_nan', False)")
    window(f"setattr({EDITOR}, 'type', 'CONSOLE')")
    window.wait_for("type(stored().player).__name__", "Player")


def test_drawn_nodes_do_not_overlap_and_the_editor_survives_undo_and_disabling(window, screenshots):
    debug(window, MODELS / "WhackAMole.glb")
    show(window, 101)
    press(window, "Home")
    window.screenshot(screenshots / "Imported group.png")
    boxes = window(f"[(*each.location, *each.dimensions) for each in {TREE}.nodes]")
    assert len(boxes) > 20 and all(height > 20 for *_, height in boxes)
    for (ax, ay, width, ah), (bx, by, _, bh) in combinations(sorted(boxes), 2):
        assert bx - ax >= width or ay - ah >= by or by - bh >= ay
    window("bpy.ops.ed.undo_push()\nbpy.ops.mesh.primitive_cube_add()\nbpy.ops.ed.undo_push()")
    press(window, "ctrl+z")
    window.wait_for(f"len({TREE}.nodes)", len(boxes))
    press(window, "ctrl+Tab")
    window.wait_for(f"{SHOWN}.groups", [])
    press(window, "Home")
    window.screenshot(screenshots / "Imported graph.png")
    assert window("addon('compiling.edited_graphs').edited_tree(stored(), 0) is None")
    window("bpy.ops.preferences.addon_disable(module=EXTENSION)")
    window.screenshot()
    window("bpy.ops.preferences.addon_enable(module=EXTENSION)")
    window.screenshot()
    window("bpy.ops.flowgraph.open_editor()")
    window.wait_for(f"bool({TREE}) and {TREE} == stored().trees[0].tree")


def test_a_behaviour_stops_for_the_hovered_object_and_every_panel_draws(window, screenshots):
    window("bpy.ops.wm.read_homefile(use_factory_startup=True)")
    window("""
        bpy.ops.view3d.view_axis(type='FRONT')
        bpy.ops.flowgraph.add_behaviour(kind='COLOUR')
        bpy.ops.object.duplicate()
        bpy.context.object.location.z = 2.5
        bpy.ops.flowgraph.open_editor()
    """)
    window.wait_for(f"{SHOWN}.is_framed")
    window(f"setattr({TREE}.nodes, 'active', {TREE}.nodes['Set Colour'])")
    press(window, "F9")
    window("bpy.ops.flowgraph.play()")
    window.wait_for("addon('playback.viewport').state.play.wake_timer is None")
    window.point("Cube")
    window.wait_for(f"{SHOWN}.use.owner == bpy.data.objects['Cube'].session_uid")
    window.wait_for(f"{MARKS}['Set Colour'].status.name", "PAUSED")
    window.screenshot(screenshots / "Behaviour paused.png")
    before = window(f"{TREE}.nodes['Set Colour'].location.x")
    window.point(window(f"{EDITOR}.x + 100, {EDITOR}.y + 30"))
    for key in ("g", "x", "4", "0", "Return"):
        window.xdotool("key", key)
    window.wait_for(f"{TREE}.nodes['Set Colour'].location.x > {before}")
    window.xdotool("sleep", 0.5)
    assert window("bool(bpy.context.scene.flowgraph.player.pause)"), "a move is no edit"
    window("""
        panels = [c for c in addon('editor.registration').CLASSES if issubclass(c, bpy.types.Panel)]
        for each in panels:
            bpy.utils.unregister_class(each)
            members = {'bl_idname': each.bl_idname + '_open', 'bl_options': set(), 'bl_order': 0}
            bpy.utils.register_class(type(each.__name__ + 'Open', (each,), members))
        bpy.ops.flowgraph.find_object()
    """)
    window("setattr(bpy.context.preferences.view, 'ui_scale', 0.6)")
    window.screenshot(screenshots / "All panels.png")
