"""The first tutorial, with real window events: from the chair's meshes to its page."""

import flowgraph_core as fg
import pytest
from make_chair import FINISHED, MESHES
from support.user import User
from support.window import Window

BEHAVIOURS = """sorted(
    [each.name, [b.tree.name.partition('.')[0] for b in each.flowgraph_behaviours]]
    for each in bpy.data.objects if each.flowgraph_behaviours
)""".replace("\n", "")
COVER = "bpy.data.objects['Seat'].active_material"
STEEL_ARM = "at('Arms Steel', (0.316, -0.04, 0.07))"
OAK_ARM = "at('Arms Oak', (-0.275, -0.1, 0.08))"


@pytest.fixture(scope="module")
def shared_window(blender, tmp_path_factory):
    window = Window(blender, tmp_path_factory.mktemp("window"), size=(1440, 900))
    yield window
    window.close()


def build_configurator(user, window):
    user.select("Seat", "Back", "Teal")
    user.run("Click, Set Colour")
    user.select("Ochre", "Brick", "Chalk", "Teal")
    user.run("Copy Behaviour to Selected")
    for cover in ("Weave", "Leather"):
        user.select("Seat", "Back", cover)
        user.run("Click, Switch Material")
    user.select(window(OAK_ARM), window(STEEL_ARM), "Arms Button")
    user.run("Show One of Many")
    user.select("Seat")
    user.press("bracketleft", "bracketright")
    user.run("Hover, Light Up")
    user.click(user.field("colour"))
    user.actions += 1
    window.xdotool("click", "--repeat", 13, 5)
    user.press("Return")
    window.point((150, 250))
    user.run("Copy Behaviour to Selected")
    user.press("bracketleft")
    user.run("Add Behaviour Spin")
    user.click(user.field("boolean"))
    window.xdotool("keydown", "shift")
    user.click("Explode Button")
    window.xdotool("keyup", "shift")
    user.run("Click, Explode")


def test_the_configurator_takes_under_sixty_actions(window, screenshots, tmp_path):
    window(f"bpy.ops.wm.open_mainfile(filepath={str(MESHES)!r})")
    window("setattr(bpy.context.scene.eevee, 'taa_samples', 1)")
    user = User(window)
    window.point((150, 250))
    user.press("Home")
    x, y, width, height = window.show_sidebar()
    user.actions += 1  # A click on the tab.
    build_configurator(user, window)
    window.screenshot(screenshots / "Chair built.png")
    user.click((x + width // 3, y + height - 50))  # Play.
    assert user.actions < 60

    parts = window("[each.name for each in bpy.data.objects['Chair'].children]")
    expected = dict.fromkeys(parts, "Hover Glow") | {"Chair": "Spin"}
    expected |= dict.fromkeys(("Teal", "Ochre", "Brick", "Chalk"), "Set Colour")
    expected |= dict.fromkeys(("Weave", "Leather"), "Switch Material")
    expected |= {"Arms Button": "Show One of Many", "Explode Button": "Explode"}
    assert dict(window(BEHAVIOURS)) == {name: [tree] for name, tree in expected.items()}
    for name in ("Leather", "Brick", "Arms Button", "Explode Button"):
        window.click(name)
    window.wait_for(f"{COVER}.name.startswith('Leather') and {COVER}.diffuse_color[0] > 0.41")
    window.wait_for("bpy.data.objects['Back'].location.z > 0.9")
    assert window("[bpy.data.objects[f'Arms {n}'].hide_render for n in ('Oak', 'Steel')]") == [1, 0]
    window.screenshot(screenshots / "Chair playing.png")

    path = tmp_path / "chair.glb"
    window(f"bpy.ops.export_scene.gltf(filepath={str(path)!r})")
    ours, example = (fg.load(each, strict=True).graph() for each in (path, FINISHED))
    assert sorted(each.op for each in ours.nodes) == sorted(each.op for each in example.nodes)
