"""The showcase models, worked with real window events."""

from functools import reduce

from PIL import ImageChops
from support.corpus import MODELS, needs_corpus

pytestmark = needs_corpus
VIEW = (60, 150, 980, 700)


def play(window, name, axis=None, button="play"):
    window.open(MODELS / f"{name}.glb")
    window("meshes = [each for each in bpy.context.visible_objects if each.type == 'MESH']\nNone")
    if axis:
        window(f"frame(meshes, {axis!r})")
    else:
        window("look_through(bpy.data.objects['Main Camera'])")
    window.point((100, 200))
    window(f"bpy.ops.flowgraph.{button}()")


def wait(window, seconds):
    window.wait_for(f"stored().player.time > {window('stored().player.time') + seconds}")


def changed(before, after, box=VIEW):
    """How many pixels clearly differ."""
    channels = ImageChops.difference(before.crop(box), after.crop(box)).split()
    return sum(reduce(ImageChops.lighter, channels).histogram()[20:])


def test_the_calculator_shows_15(window, screenshots):
    play(window, "Calculator", "TOP")
    assert window("bpy.context.area.spaces.active.shading.type") == "MATERIAL"
    for button in ("Button 7", "Button multiply", "Button.009"):
        window.click(button)
    assert window("stored().player.variables[0]") == 15
    clicked = window.steady_screenshot(screenshots / "Calculator.png")
    tens, ones = (window.box(name) for name in ("N10", "N01"))
    # Each digit of the display is checked against the same digit, reached by its own key.
    window.click("Button 5")
    five = window.steady_screenshot()
    assert changed(clicked, five, ones) == 0 and changed(clicked, five, tens) > 20
    for button in ("Button 9", "Button.009"):
        window.click(button)
    ten = window.steady_screenshot()
    assert changed(clicked, ten, tens) == 0 and changed(clicked, ten, ones) > 20
    window.xdotool("key", "Escape")
    assert window("stored().player, bpy.context.area.spaces.active.shading.type") == [None, "SOLID"]


def test_events(window, screenshots):
    play(window, "Events", button="step")
    before = window.steady_screenshot()
    window.click("Quad")
    window.click("Quad (1)")
    window("bpy.ops.flowgraph.step()")
    assert window("stored().player.variables[0]") == 1
    assert changed(before, window.steady_screenshot(screenshots / "Events.png")) > 2000


def test_flocking(window, screenshots):
    play(window, "Flocking", "FRONT")
    window("setattr(bpy.context.region.data, 'view_distance', 14)")
    wait(window, 1)
    before = window.screenshot()
    wait(window, 1)
    assert changed(before, window.screenshot(screenshots / "Flocking.png")) > 500


def test_ghost(window, screenshots):
    play(window, "Ghost")
    playhead = (
        "round(stored().player.get('/animations/{}/extensions/KHR_interactivity/playhead'), 1) > 0"
    )
    before = window.screenshot()
    window.point("BodyLowpoly")
    window.wait_for(playhead.format(0))
    wait(window, 0.6)
    assert changed(before, window.screenshot(screenshots / "Ghost.png")) > 2000
    window.point((100, 200))
    window.wait_for(playhead.format(1))


def test_sundial(window, screenshots):
    play(window, "Sundial")
    window.click("SunPosition.002")
    target = window("pixel('SunPosition.002')")
    window.wait_for(f"(Vector(pixel('Sun')) - Vector({target})).length < 40")
    window.screenshot(screenshots / "Sundial.png")


def test_traffic_light(window, screenshots):
    play(window, "TrafficLight", "RIGHT", button="step")
    before, count = window.steady_screenshot(), window("stored().player.variables[0]")
    window.click("Button_")
    assert window("stored().player.variables[0]") != count
    assert changed(before, window.steady_screenshot(screenshots / "TrafficLight.png")) > 50


def test_whack_a_mole(window, screenshots):
    play(window, "WhackAMole", button="step")
    state = "/animations/{i}/extensions/KHR_interactivity/isPlaying"
    playing = f"[i for i in range(3) if stored().player.get(f'{state}')]"
    window(f"while not {playing}: bpy.ops.flowgraph.step()\nNone")
    window("for _ in range(20): bpy.ops.flowgraph.step()\nNone")
    up = window(playing)
    window.click("Mole")
    window("for _ in range(5): bpy.ops.flowgraph.step()\nNone")
    assert window(playing) not in ([], up)
    window.screenshot(screenshots / "WhackAMole.png")
