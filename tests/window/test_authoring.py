"""Building behaviours as a new user would, with real window events."""

import babylon
import flowgraph_core as fg
import pytest
from support.user import AREA, SPACE, TREE, User
from support.window import Window

GLOW, TURNED = (1, 0.6, 0.1), (0, 0.70711, 0, 0.70711)
PLAYER = "bpy.context.scene.flowgraph.player"


@pytest.fixture(scope="module")
def shared_window(blender, tmp_path_factory):
    window = Window(blender, tmp_path_factory.mktemp("window"), size=(1440, 900))
    yield window
    window.close()


@pytest.fixture
def user(window):
    window("bpy.ops.wm.read_homefile(use_factory_startup=True)")
    window("setattr(bpy.context.scene.eevee, 'taa_samples', 1)")
    window.point((150, 250))
    return User(window)


@pytest.fixture
def builder(user, window):
    """A user whose window is one large editor, with an empty behaviour of the cube."""
    window("""
        tree = addon('nodes.tree_data').new_tree('Behaviour')
        addon('nodes.behaviours').add_behaviour(bpy.context.object, tree)
        area = bpy.context.area
        area.ui_type = 'FlowgraphBehaviourTree'
        area.spaces.active.show_region_ui = False
        None
    """)
    window.wait_for(f"bool({TREE})")
    window("bpy.ops.ed.undo_push() and None")
    return user


def test_the_tutorial(user, window, tmp_path, screenshots):
    user.press("s", "y", "period", "1", "Return", "i")
    window("bpy.context.scene.frame_set(24)")
    user.press("r", "z", "9", "0", "Return", "i")
    user.run("Back and Forth")
    window("bpy.ops.mesh.primitive_uv_sphere_add(location=(0, -3, 1))")
    user.run("Hover, Light Up")
    window("bpy.ops.flowgraph.edit_behaviour()")
    window.wait_for(f"{TREE} and {TREE}.name", "Hover Glow")
    window("frame([bpy.data.objects[name] for name in ('Cube', 'Sphere')], 'RIGHT')")
    for way in ("ORBITUP", "ORBITLEFT"):
        window(f"bpy.ops.view3d.view_orbit(angle=0.5, type={way!r})")
    window("bpy.ops.view3d.zoom(delta=-1)")
    window.point((1330, 270))
    window.xdotool("click", "--repeat", 8, 5)
    window("bpy.ops.flowgraph.play()")
    assert window("bpy.data.objects['Cube'].rotation_euler.z") == 0
    window.click("Cube")
    window.wait_for("round(bpy.data.objects['Cube'].rotation_euler.z, 3)", 1.571)
    window.point("Sphere")
    window.wait_for(f"{PLAYER}.get('/materials/0/emissiveFactor')", list(GLOW))
    window.steady_screenshot(screenshots / "Tutorial.png")
    path = tmp_path / "door.glb"
    window(f"bpy.ops.export_scene.gltf(filepath={str(path)!r})")

    asset = fg.load(path, strict=True)
    player, root = fg.Player(asset), fg.formats.gltf.open_document(path).json
    door, lamp = map(player.inputs.node_index, ("Cube", "Sphere"))
    material = root["meshes"][root["nodes"][lamp]["mesh"]]["primitives"][0]["material"]
    keys = [f"/nodes/{door}/rotation", f"/materials/{material}/emissiveFactor"]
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


def test_hover_on_eight_parts_takes_under_ten_actions(user, window):
    window("""
        cube = bpy.data.objects['Cube']
        for name in ('Light', 'Camera'): bpy.data.objects.remove(bpy.data.objects[name])
        parts = [cube, *(cube.copy() for _ in range(7))]
        for part in parts[1:]: bpy.context.collection.objects.link(part)
        for n, part in enumerate(parts): part.location = (n % 4 * 3, n // 4 * 3, 0)
        frame(parts, 'TOP')
    """)
    user.press("a")
    user.run("Hover, Change Colour")
    user.run("Copy Behaviour to Selected")
    assert user.actions < 10
    assert window("[len(part.flowgraph_behaviours) for part in parts]") == [1] * 8
    assert window("len(bpy.data.node_groups)") == 1
    window("bpy.ops.flowgraph.play()")
    tinted = (
        "[n for n, p in enumerate(parts) if abs(p.active_material.diffuse_color[2] - 0.1) < 0.01]"
    )
    for number in (5, 2):
        window.point(f"Cube.00{number}")
        window.wait_for(tinted, [number])


def test_a_turntable_takes_under_twenty_actions(user, window):
    user.run("New Behaviour")
    window.wait_for("any(a.type == 'NODE_EDITOR' for a in bpy.context.screen.areas)")
    window.wait_for(f"bool({TREE})")
    user.add("turntable", user.at(0, 0))
    assert user.actions < 20 and window(f"{TREE}.nodes.keys()") == ["Spin"]
    window("bpy.ops.flowgraph.play()")
    window.wait_for("bpy.data.objects['Cube'].rotation_euler.z > 0.2")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("click", "On Click"),
        ("material", "Switch Material"),
        ("location", "Set Location"),
        ("delay", "Wait"),
        ("color", "Set Colour"),
    ],
)
def test_the_search_knows_the_artists_words(builder, window, text, found):
    builder.add(text, builder.at(0, 0))
    assert window(f"{TREE}.nodes.keys()") == [found]


def test_linking_searching_grouping_and_undoing(builder, window, screenshots):
    user = builder
    user.add("Every Frame", user.at(-450, 100))
    user.drag(user.socket("Every Frame", "outputs", 0), user.at(-50, 90))
    window.screenshot(screenshots / "Dropped link.png")
    user.choose("Rotate")
    first = [["Every Frame", "Rotate"]]
    assert user.links() == first
    assert user.socket("Every Frame", "outputs", 0)[1] == user.socket("Rotate", "inputs", 0)[1]
    user.drag(user.socket("Rotate", "inputs", 2), user.at(-110, -100))
    user.choose("Combine XYZ")
    user.drag(user.socket("Every Frame", "outputs", 1), user.socket("Combine XYZ", "inputs", 2))
    whole = [["Combine XYZ", "Rotate"], ["Every Frame", "Combine XYZ"], *first]
    assert user.links() == whole and user.actions < 20
    window.screenshot(screenshots / "Turntable.png")

    window(f"[setattr(n, 'select', n.name != 'Every Frame') for n in {TREE}.nodes]")
    window.point(user.at(300, -250))
    user.press("ctrl+g")
    assert window(f"len({SPACE}.path)") == 2
    window.screenshot(screenshots / "Group.png")
    user.press("Tab")
    assert user.links() == [["Every Frame", "Group"]] * 2
    user.press("ctrl+alt+g")
    assert user.links() == whole
    user.press("ctrl+z")
    assert user.links() == [["Every Frame", "Group"]] * 2
    user.press("ctrl+shift+z")
    assert user.links() == whole


def test_nodes_that_are_added_in_a_row_have_their_flows_on_one_line(builder, window, screenshots):
    user = builder
    user.add("On Click", user.at(-500, 200))
    user.add("Toggle", user.at(-250, 170))
    user.drag(user.socket("On Click", "outputs", 0), user.socket("Toggle", "inputs", 0))
    user.drag(user.socket("Toggle", "outputs", 0), user.at(100, 130))
    user.choose("Set Colour")
    assert window(f"len({{round(each.location.y) for each in {TREE}.nodes}})") == 1
    picture = window.screenshot(screenshots / "Row.png")
    for start, end in (("On Click", "Toggle"), ("Toggle", "Set Colour")):
        (left, y), (right, _) = user.socket(start, "outputs", 0), user.socket(end, "inputs", 0)
        near = range(picture.height - y - 20, picture.height - y + 20)
        columns = (
            [picture.getpixel((x, e))[1] for e in near] for x in range(left + 25, right - 25)
        )
        heights = [each.index(max(each)) if max(each) > 150 else None for each in columns]
        assert None not in heights and max(heights) - min(heights) <= 1


def test_a_link_to_group_input_makes_a_field_and_reroutes_take_their_colour(builder, window):
    user = builder
    user.add("Set Colour", user.at(100, 100))
    user.drag(user.socket("Set Colour", "inputs", 2), user.at(-200, 0))
    user.choose("Group Input")
    user.drag(user.socket("Set Colour", "inputs", 3), user.at(-200, -22))
    fields = "[e.value_type for e in bpy.data.objects['Cube'].flowgraph_behaviours[0].inputs]"
    assert window(fields) == ["colour", "float"]
    window(f"""
        tree = {TREE}
        reroute = tree.nodes.new('NodeReroute')
        tree.links.new(tree.nodes['Group Input'].outputs[0], reroute.inputs[0]) and None
    """)
    window.wait_for("reroute.outputs[0].bl_idname", "FlowgraphSocket_colour")


def test_the_editor_follows_the_active_object_unless_it_is_pinned(builder, window):
    def activate(name):
        window(f"setattr(bpy.context.view_layer.objects, 'active', bpy.data.objects[{name!r}])")
        window.settle()
        return window(f"{TREE}.name")

    assert activate("Light") == "Behaviour"
    window("bpy.ops.flowgraph.add_behaviour(kind='SPIN') and None")
    assert [activate(name) for name in ("Light", "Cube", "Light")] == ["Spin", "Behaviour", "Spin"]
    window(f"setattr({SPACE}, 'pin', True)")
    assert activate("Cube") == "Spin"


def test_an_asset_is_dragged_onto_an_object_and_into_a_tree(user, window):
    window("""
        tree = addon('nodes.tree_data').new_tree('Kept')
        tree.asset_mark()
        bpy.ops.screen.area_split(direction='HORIZONTAL', factor=0.4) and None
    """)
    window.settle()
    window("""
        views = (each for each in bpy.context.screen.areas if each.type == 'VIEW_3D')
        browser = min(views, key=lambda each: each.y)
        browser.ui_type = 'ASSETS'
        None
    """)
    window.wait_for("bool(browser.spaces.active.params)")
    window("setattr(browser.spaces.active.params, 'asset_library_reference', 'LOCAL')")
    window.steady_screenshot()
    asset = window("files = browser.regions[-1]\nfiles.x + 50, files.y + files.height - 50")
    trees = "[each.tree.name for each in bpy.data.objects['Cube'].flowgraph_behaviours]"
    user.drag(asset, (asset[0], asset[1] + 150))
    assert window(trees) == []
    for count in (1, 2):
        user.drag(asset, window("pixel('Cube')"))
        assert window(trees) == ["Kept"] * count
    window("""
        behaviours = addon('nodes.behaviours')
        behaviours.add_behaviour(bpy.context.object, addon('nodes.tree_data').new_tree('Outer'))
        setattr(bpy.context.area, 'ui_type', 'FlowgraphBehaviourTree')
    """)
    window.wait_for(f"{TREE} and {TREE}.name", "Outer")
    user.drag(asset, (asset[0], asset[1] + 150))
    assert window(f"[each.node_tree.name for each in {TREE}.nodes]") == ["Kept"]


def test_copied_nodes_do_not_outlast_their_types(builder, window):
    builder.add("Wait", builder.at(0, 0))
    builder.press("ctrl+c")
    for switch in ("disable", "enable"):
        window(f"bpy.ops.preferences.addon_{switch}(module=EXTENSION) and None")
    window(f"setattr({AREA}, 'ui_type', 'FlowgraphBehaviourTree')")
    window.wait_for(f"bool({TREE})")
    start = len(window.output())
    builder.press("ctrl+v")
    is_in_a_file = window("bpy.app.version >= (5, 1)")
    assert window(f"len({TREE}.nodes)") == 1 + is_in_a_file
    assert "Cannot add node" not in window.output()[start:]
