"""Babylon.js and Flowlab graphs, worked with a real keyboard and mouse."""

import json

import pytest
from support.corpus import CORPUS, needs_corpus
from support.editor_graphs import mesh, save, walker
from support.window import EDITOR, MARKS, SHOWN

CUBE = "bpy.data.objects['Cube']"


def begin(window):
    window("bpy.ops.wm.read_homefile(use_factory_startup=True)")
    window("bpy.ops.view3d.view_axis(type='FRONT')")


def play(window):
    window("bpy.ops.flowgraph.play()")
    window.wait_for("addon('playback.viewport').state.play.wake_timer is None")
    window.point("Cube")


def test_a_keyboard_driven_babylon_graph_moves_an_object(window, tmp_path, screenshots):
    begin(window)
    g = walker()
    for event in ("PointerDown", "MeshPick", "PointerUp"):
        g.on(
            event, g.log(event), **{"asset" if event == "MeshPick" else "targetMesh": mesh("Cube")}
        )
    window(f"bpy.ops.flowgraph.attach_graph(filepath={str(save(tmp_path / 'g.json', g))!r})")
    window("bpy.ops.flowgraph.open_editor()")
    window.wait_for(f"bool({SHOWN}) and {SHOWN}.focus is None")
    play(window)
    window.click("Cube")
    window.wait_for(
        "[str(x.effect) for x in addon('playback.current_session').state.last.log]",
        ["PointerDown", "MeshPick", "PointerUp"],
    )
    window.xdotool("key", "w")
    window.wait_for(f"{CUBE}.location.y", 1)
    window.xdotool("keydown", "d")
    window.wait_for(f"{CUBE}.location.x > 0.2")
    window.xdotool("keyup", "d")
    window.wait_for("bool(stored().player.state.keys)", False)
    window.screenshot(screenshots / "babylon.png")
    rested = window(f"{CUBE}.location.x")
    window.point(window(f"{EDITOR}.x + 100, {EDITOR}.y + 30"))
    window.xdotool("key", "d")
    window.settle()
    assert window(f"{CUBE}.location.x") == rested
    window.xdotool("key", "Escape")
    window.wait_for(f"{CUBE}.location[:]", [0, 0, 0])


@needs_corpus
def test_flowlabs_jump_is_pasted_stopped_at_a_breakpoint_and_copied_back(window, screenshots):
    begin(window)
    payload = json.loads((CORPUS / "flowlab" / "schema3-jump.json").read_bytes())
    payload["data"]["behavior"]["nodes"][0]["unheardOf"] = {"kept": [1, "é"]}
    window(f"setattr(bpy.context.window_manager, 'clipboard', {json.dumps(payload)!r})")
    window("bpy.ops.flowgraph.paste_flowlab()\nbpy.ops.flowgraph.open_editor()")
    window("setattr(bpy.context.scene.flowgraph_level, 'gravity_y', 0)")
    window.wait_for(f"bool({SHOWN}) and {SHOWN}.focus is None")
    window("bpy.ops.flowgraph.toggle_breakpoint(node=2)")
    play(window)
    window.xdotool("key", "space")
    window.wait_for("stored().player.pause and list(stored().player.pause.stack)", [2, 1, 0])
    window.wait_for(f"{MARKS}['2'].status.name == 'PAUSED' and {SHOWN}.focus is None")
    assert window(f"stored().player.output(2, 'value'), {CUBE}.location.z") == [10, 0]
    window.screenshot(screenshots / "flowlab.png")
    window("bpy.ops.flowgraph.play()")
    window.wait_for(f"{CUBE}.location.z > 1")
    assert window(f"{CUBE}.location[:2], bpy.context.screen.is_animation_playing") == [
        pytest.approx([0, 0]),
        False,
    ]
    window("bpy.context.window_manager.clipboard = ''\nbpy.ops.flowgraph.stop()")
    window("bpy.ops.flowgraph.copy_flowlab()")
    assert json.loads(window("bpy.context.window_manager.clipboard")) == payload
    assert window(f"{CUBE}.location.z") == 0
