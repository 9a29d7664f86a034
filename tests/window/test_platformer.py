"""The example Flowlab game, played with real keys and then scrubbed."""

from make_coin_run import BLEND

STATE = "addon('playback.current_session').state.session.assets[0].player.state"
TEXTS = f"[each[0] for each, _ in addon('formats.flowlab.overlay').screen_in({STATE}).widgets]"
VIEW = "bpy.context.area.spaces.active.region_3d"
POSE = f"[{VIEW}.view_perspective, *{VIEW}.view_rotation, *{VIEW}.view_location]"
PLACE = "[round(bpy.data.objects[{!r}].location[axis], 1) for axis in (0, 2)]"
BOX = "addon('playback.views').View(bpy.context.area, bpy.context.region).fitted(16, 12)"


def is_button(picture, x, y):
    red, _, blue = picture.getpixel((x, picture.height - y))
    return blue > 2 * red > 100


def test_the_example_game_is_played_through_its_camera_and_scrubbed(window, screenshots):
    window(f"bpy.ops.wm.open_mainfile(filepath={str(BLEND)!r}, load_ui=False)")
    own = window(f"""
        bpy.context.area.spaces.active.overlay.show_overlays = False  # slow without a graphics card
        bpy.ops.view3d.view_orbit(type='ORBITLEFT')
        {POSE}
    """)
    window("bpy.context.window_manager.flowgraph.speed = 2\nbpy.ops.flowgraph.play(record=True)")
    window.wait_for(PLACE.format("Hero"), [3.5, -9.5])
    window.point("Hero")
    window.xdotool("keydown", "Right")
    window.wait_for(PLACE.format("Hero"), [12.5, -9.5])
    assert window(TEXTS) == [2 / 8, "Score 2", "Best 0"]
    at_the_step = window(f"{STATE}.time")
    # The hero is in the middle of the screen, and is one of its 16 cells wide.
    left, bottom, width, height = window(BOX)
    x, y = window("bpy.context.region.x, bpy.context.region.y")
    near, _, far, _ = window.box("Hero")
    assert abs((near + far) / 2 - (x + left + width / 2)) < 3 > abs(far - near - width / 16)

    window.xdotool("key", "space")
    window.wait_for(PLACE.format("Hero.001"), [15.5, -8.5])
    window.xdotool("key", "space")
    window.wait_for(f"{TEXTS}[-1]", "You made it!")
    window.xdotool("keyup", "Right")
    picture = window.screenshot(screenshots / "platformer_won.png")
    _, _, best, _ = window(TEXTS)
    assert best in ("Best 5", "Best 6", "Best 7")
    button = round(x + left + width / 3), round(y + bottom + height * 0.42)
    window.click(button)
    window.wait_for(TEXTS, [0, "Score 0", best])
    assert is_button(picture, *button) and not is_button(window.screenshot(), *button)
    window.xdotool("key", "Escape")
    window.wait_for(PLACE.format("Hero"), [3.5, -8.5])
    assert window(POSE) == own

    window(f"""
        bpy.context.scene.flowgraph.follow_timeline = True
        bpy.context.scene.frame_set(1 + round({at_the_step} * 24))
    """)
    assert window(TEXTS) == [2 / 8, "Score 2", "Best 0"]
    window.screenshot(screenshots / "platformer_scrubbed.png")
    assert window(POSE) != own
