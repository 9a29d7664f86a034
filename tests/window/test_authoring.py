"""The tutorial and the node editor's own gestures, with real window events."""

import babylon
import flowgraph_core as fg
import pytest
from support.window import DESK, EDITOR, TREE

GLOW, TURNED = (1, 0.6, 0.1), (0, 0.70711, 0, 0.70711)


def default_scene(window):
    window("bpy.ops.wm.read_homefile(use_factory_startup=True)")
    window("setattr(bpy.context.scene.eevee, 'taa_samples', 1)")


def from_menu(window, shortcut, text):
    """Open a menu with a search, and take the first entry that is found."""
    window.xdotool("key", shortcut)
    window.xdotool("type", text)
    window.xdotool("sleep", 0.3, "key", "Return")


def test_the_tutorial(window, tmp_path, screenshots):
    default_scene(window)
    window.point((150, 250))
    for key in ("s", "y", "period", "1", "Return", "i"):
        window.xdotool("key", key)
    window("bpy.context.scene.frame_set(24)")
    for key in ("r", "z", "9", "0", "Return", "i"):
        window.xdotool("key", key)
    from_menu(window, "F3", "Back and Forth")
    window.wait_for(f"bool({DESK}) and len({TREE}.nodes)", 8)
    window("bpy.ops.mesh.primitive_uv_sphere_add(location=(0, -3, 1))")
    window("frame([bpy.data.objects[name] for name in ('Cube', 'Sphere')], 'RIGHT')")
    for way in ("ORBITUP", "ORBITLEFT"):
        window(f"bpy.ops.view3d.view_orbit(angle=0.5, type={way!r})")
    window("bpy.ops.view3d.zoom(delta=-1)")
    window.point((150, 150))
    from_menu(window, "F3", "Hover, Light Up")
    window.wait_for(f"len({TREE}.nodes)", 12)
    window("bpy.ops.flowgraph.play()")
    assert window("bpy.data.objects['Cube'].rotation_euler.z") == 0
    window.click("Cube")
    window.wait_for("round(bpy.data.objects['Cube'].rotation_euler.z, 3)", 1.571)
    window.point("Sphere")
    window.wait_for("stored().player.get('/materials/0/emissiveFactor')", list(GLOW))
    window.steady_screenshot(screenshots / "Tutorial.png")
    path = tmp_path / "door.glb"
    window(f"bpy.ops.export_scene.gltf(filepath={str(path)!r})")

    player = fg.Player(fg.load(path, strict=True))
    door, lamp = map(player.inputs.node_index, ("Cube", "Sphere"))
    keys = [f"/nodes/{door}/rotation", "/materials/0/emissiveFactor"]
    inputs = [(5, "select", door), (5, "hover", lamp), (80, "hover", -1), (80, "select", door)]
    frames = (4, 35, 79, 110, 160)
    (theirs,) = babylon.play([path], 160, inputs=inputs, probes=dict.fromkeys(frames, keys))
    ours = {}
    for frame in range(161):
        player.tick() if frame else player.start()
        ours[frame] = [x for key in keys for x in player.get(key)]
        for _, kind, node in (each for each in inputs if each[0] == frame):
            getattr(player, kind)(None if node < 0 else node)
    assert ours[79] == pytest.approx([*TURNED, *GLOW], abs=1e-4) and ours[160] == ours[4]
    for frame in frames:
        values = [x for each in theirs["values"][str(frame)] for x in each]
        # Babylon.js starts an animation one frame later, which shows only while the door moves.
        assert values == pytest.approx(ours[frame], abs=0.02 if frame in (35, 110) else 1e-4)
    assert babylon.validator_errors([path]) == [[]]


def test_adding_linking_duplicating_deleting_and_undoing(window):
    def at(x, y):
        left, bottom = window(f"{EDITOR}.x, {EDITOR}.y")
        return left + x, bottom + y

    def graph():
        window.xdotool("sleep", 0.3)
        return window(f"[[node.op, *node.input_nodes] for node in {DESK}.graph.nodes if node.op]")

    def socket(node, side):
        """Of the node's first output or, from the bottom, its last input."""
        return window(f"""
            node, region = {TREE}.nodes['{node}'], {EDITOR}.regions[-1]
            (x, y), (width, height) = node.location, node.dimensions
            place = (x + node.width, y - 35) if {side == "output"} else (x, y - height + 15)
            x, y = region.view2d.view_to_region(*place, clip=False)
            region.x + x, region.y + y
        """)

    default_scene(window)
    window("bpy.ops.flowgraph.new_graph()")
    window.wait_for(f"bool({DESK}) and bool({TREE})")
    window.wait_for(f"{DESK}.is_framed")
    window("bpy.ops.ed.undo_push()")
    window(f"setattr({EDITOR}.spaces.active, 'show_region_ui', False)")
    for name, place in (("Math Tau", (40, 500)), ("Math Cos", (350, 450))):
        window.point(at(*place))
        from_menu(window, "shift+a", name)
        window.click(at(*place))
    unlinked = graph()
    assert unlinked == [["math/Tau"], ["math/cos"]]
    window.point(socket(0, "output"))
    window.xdotool("mousedown", 1)
    window.point(socket(1, "input"))
    window.xdotool("mouseup", 1)
    linked = graph()
    assert linked == [["math/Tau"], ["math/cos", 0]]
    window.point(at(300, 300))
    for key in ("a", "shift+d"):
        window.xdotool("key", key)
    window.click(at(300, 100))
    doubled = graph()
    assert doubled == [*linked, ["math/Tau"], ["math/cos", 2]]
    window.xdotool("key", "x")
    assert graph() == linked
    for expected in (doubled, linked, linked, unlinked):
        window.xdotool("key", "ctrl+z")
        assert graph() == expected and window(f"len({TREE}.nodes)") == len(expected)
    window.xdotool("key", "ctrl+shift+z")
    assert graph() == linked and window(f"len({TREE}.links)") == 1
