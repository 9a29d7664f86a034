"""Choosing what a Flowlab node is, and then playing it with a real wheel and mouse."""

import json

from support.flowlab import Sheet
from support.window import EDITOR, SHOWN, TREE

LOG = "list(stored().player.variables['log'])"


def test_a_node_is_chosen_in_the_editor_and_plays(window, screenshots):
    s = Sheet()
    unknown = s.add("Random", behaviorType="logic.logic.Dice", lo=20, hi=20, seeded=False, x=200)
    s.log(s.add("MouseWheel", y=0) >> unknown["new"], x=400, y=0)
    s.key("L", y=150) >> (locked := s.add("LockedMouse", x=200, y=150))
    s.log(locked["x"], x=400, y=150)
    window("bpy.ops.wm.read_homefile(use_factory_startup=True)")
    window(f"setattr(bpy.context.window_manager, 'clipboard', {json.dumps(s.payload)!r})")
    window("bpy.ops.flowgraph.paste_flowlab()\nbpy.ops.flowgraph.open_editor()")
    window.wait_for(f"bool({SHOWN}) and {SHOWN}.is_framed and {SHOWN}.focus is None")
    window(f"bpy.ops.flowgraph.show_node(asset={SHOWN}.uid, node={unknown.index})")
    window.wait_for(f"{SHOWN}.focus is None")
    window.click(window(f"{EDITOR}.x + {EDITOR}.width - 170, {EDITOR}.y + {EDITOR}.height - 288"))
    window.screenshot(screenshots / "choice_menu.png")
    window.xdotool("key", "r")
    window.wait_for("bpy.context.scene.flowgraph_choice.behaviour", "Random")
    window("""
        choice = bpy.context.scene.flowgraph_choice
        choice.setting_0.key, choice.setting_1.key = 'lo', 'hi'
        None
    """)
    window.wait_for(f"{TREE}.nodes.active.inputs[0].name", "min")
    window.screenshot(screenshots / "choice_after.png")
    window("bpy.ops.flowgraph.copy_flowlab()")
    assert json.loads(window("bpy.context.window_manager.clipboard")) == s.payload

    window("bpy.ops.flowgraph.play()")
    window.wait_for("addon('playback.viewport').state.play.wake_timer is None")
    window.point((200, 400))
    window.xdotool("click", 4)
    window.wait_for(LOG, ["20"])
    window.xdotool("key", "l")
    window.wait_for("addon('playback.viewport').state.play.mouse.is_hidden")
    for _ in range(3):
        window.xdotool("mousemove_relative", 60, 0)
    window.wait_for(f"sum(map(float, {LOG}))", 20 + 180)
    window.xdotool("key", "Escape")
    window.wait_for("addon('playback.viewport').state.play is None")
