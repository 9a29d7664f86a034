"""The debugger, worked with real window events. Each planted fault is found."""

from itertools import combinations

from support import planted
from support.corpus import MODELS, needs_corpus
from support.window import DESK, EDITOR, TREE

pytestmark = needs_corpus
CLICK = "addon('playback.current_session').state.last.click"
REMARKS = f"[each[:2] for each in {CLICK}.remarks if each.is_fault]"


def debug(window, path, axis="TOP"):
    window.open(path)
    if axis:
        window(f"frame([each for each in bpy.data.objects if each.type == 'MESH'], {axis!r})")
    else:
        window("look_through(bpy.data.objects['Main Camera'])")
    x, y, width, height = window.show_sidebar()
    window.click((x + width // 2, y + height - 174))
    window.wait_for(f"bool({DESK}) and {DESK}.focus is None")
    window("bpy.ops.flowgraph.play()")


def press(window, key):
    window.point(window(f"{EDITOR}.x + 100, {EDITOR}.y + 30"))
    window.xdotool("key", key)
    window.wait_for(f"{DESK}.focus is None")


def show(window, node):
    window(f"bpy.ops.flowgraph.show_node(asset={DESK}.uid, node={node})")
    window.wait_for(f"{DESK}.focus is None")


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
    assert window(f"[{TREE}.nodes[each].is_reached for each in ('34', '35')]") == [True, False]
    window.screenshot(screenshots / "Inverted branch.png")


def test_a_nan_and_then_stepping_with_the_keys(window, tmp_path, screenshots):
    debug(window, planted.planted(planted.nan, tmp_path))
    window("setattr(bpy.context.window_manager.flowgraph, 'on_nan', True)")
    window.click("Button 7")
    window.wait_for("stored().player.pause and stored().player.pause.culprit", 16)
    window.wait_for(f"{TREE}.nodes.active.index", 43)
    window.screenshot(screenshots / "NaN.png")
    press(window, "F7")
    assert window("stored().player.pause.node") == 34 and is_in_view(window, 34)
    press(window, "F9")
    assert window("bpy.context.window_manager.flowgraph.stops[0].node") == 34
    for _ in range(2):
        press(window, "ctrl+space")
        assert window("stored().player.pause.node") == 34
    press(window, "F11")
    assert window("stored().player.pause.node") == 43
    window("setattr(bpy.context.window_manager.flowgraph, 'on_nan', False)")
    window(f"setattr({EDITOR}, 'type', 'CONSOLE')")
    window.wait_for("type(stored().player).__name__", "Player")


def test_drawn_nodes_do_not_overlap_and_the_editor_survives_undo_and_disabling(window):
    debug(window, MODELS / "WhackAMole.glb")
    show(window, 101)
    press(window, "Home")
    boxes = window(f"[(*each.location, *each.dimensions) for each in {TREE}.nodes]")
    assert len(boxes) > 20 and all(height > 20 for *_, height in boxes)
    for (ax, ay, width, ah), (bx, by, _, bh) in combinations(boxes, 2):
        assert abs(ax - bx) >= width or ay - ah >= by or by - bh >= ay
    window("bpy.ops.ed.undo_push()\nbpy.ops.mesh.primitive_cube_add()\nbpy.ops.ed.undo_push()")
    press(window, "ctrl+z")
    window.wait_for(f"len([each for each in {TREE}.nodes if each.is_current])", len(boxes))
    window("bpy.ops.preferences.addon_disable(module=EXTENSION)")
    window.screenshot()
    window("bpy.ops.preferences.addon_enable(module=EXTENSION)")
    window.screenshot()
    window("bpy.ops.flowgraph.open_editor()")
    window.wait_for(f"bool({TREE}) and any(each.is_current for each in {TREE}.nodes)")
