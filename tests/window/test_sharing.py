"""Preview in Browser and Save Web Page in a real window, and their page in Chromium."""

import browser
import pytest
from support.pages import needs_browser

DOOR = """
    cube = bpy.data.objects['Cube']
    cube.modifiers.new('Bevel', 'BEVEL')
    for frame, height in ((25, 1), (1, 0)):
        cube.location.z = height
        cube.keyframe_insert('location', frame=frame)
    bpy.ops.flowgraph.add_behaviour(kind='PLAY')
"""
PREVIEW = """
    import unittest.mock
    with unittest.mock.patch('webbrowser.open') as opened:
        bpy.ops.flowgraph.preview_in_browser()
    opened.call_args.args[0]
"""


@needs_browser
def test_the_default_scene_previews_and_saves(window, screenshots, tmp_path):
    window("bpy.ops.wm.read_homefile(use_factory_startup=True)")
    window.settle()
    window(DOOR)
    window.show_sidebar()
    window("bpy.ops.flowgraph.play()")
    assert window(PREVIEW).startswith("file://")
    assert window("addon('playback.viewport').state.play is not None")
    window.screenshot(screenshots / "share.png")
    window(f"bpy.ops.flowgraph.save_page(filepath={str(tmp_path / 'door.html')!r})")
    window("bpy.ops.flowgraph.stop()")

    with browser.launch() as chromium:
        page = chromium.open(tmp_path / "door.html")
        cube = page.evaluate("flowgraph.gltf.nodes.findIndex((each) => each.name === 'Cube')")
        [eye] = page.read("/extensions/KHR_interactivity/activeCamera/position")
        x, y, z = window("bpy.context.scene.camera.location[:]")
        assert eye == pytest.approx([x, z, -y], abs=1e-4)
        page.click((0, 0, 0))
        page.step(90)
        page.screenshot(screenshots / "share_page.png")
        assert page.read(f"/nodes/{cube}/translation") == [pytest.approx([0, 1, 0], abs=1e-4)]
        assert page.errors == []
