"""A click knocks over a tower, which then scrubs backwards. All with real mouse events."""

from pathlib import Path

import babylon
import support

SIZE = (800, 640)
TOP = "bpy.data.objects['Brick 7.0'].matrix_world.translation"
POSES = "[e.matrix_world.translation[:] for e in bpy.data.objects if 'Brick' in e.name]"
TIMELINE = "[each for each in bpy.context.screen.areas if each.ui_type == 'TIMELINE'][-1]"


def show_timeline(window, first, last):
    """Open a timeline that is high enough for its scroll bar not to cover the frames' numbers."""
    window("bpy.ops.screen.area_split(direction='HORIZONTAL', factor=0.2)")
    window("""
        area = bpy.context.screen.areas[-1]
        area.ui_type = 'TIMELINE'
        area.spaces.active.show_region_channels = area.spaces.active.show_region_ui = False
        None
    """)
    window.settle()
    window(f"""
        area = {TIMELINE}
        region = area.regions[-1]
        left = region.view2d.view_to_region({first}, 0, clip=False)[0]
        right = region.view2d.view_to_region({last}, 0, clip=False)[0]
        with bpy.context.temp_override(area=area, region=region):
            bpy.ops.view2d.zoom_border(xmin=left, xmax=right, ymin=0, ymax=region.height)
        None
    """)


def ruler(window, frame):
    """Return where a frame's number is in the timeline."""
    return window(f"""
        region = {TIMELINE}.regions[-1]
        region.x + region.view2d.view_to_region({frame}, 0)[0], region.y + region.height - 8
    """)


def test_a_click_knocks_over_a_tower_which_scrubs_backwards(window, screenshots, tmp_path):
    window("bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)")
    window(f"""
        sys.path.append({str(Path(support.__path__[0]).parent)!r})
        sys.path.append({str(Path(support.__path__[0]).parents[1] / "build" / "blender-site")!r})
        bricks, scene = import_module('support.rigid_bodies').tower(columns=1), bpy.context.scene
        view = bpy.context.area.spaces.active.region_3d
        view.view_location, view.view_distance = (0, 0, 1.5), 11
        bpy.ops.object.select_all(action='DESELECT')
    """)
    standing = window(POSES)
    window("bpy.ops.flowgraph.play(record=True)")
    window.wait_for("addon('playback.viewport').state.play.wake_timer is None")
    window.click("Brick 1.0")
    window.wait_for(f"{TOP}.z < 2")
    fell = window("scene.flowgraph.player.frame * 24 // 60 + 3")
    window.screenshot(screenshots / "Tower fallen.png")
    journal = "scene.flowgraph.player.journal"
    clicked = window(f"next(e.frame for e in {journal} if e.kind == 'select') * 24 // 60 + 1")
    window.xdotool("key", "Escape")
    window.wait_for("timer_runs()", False)
    window(f"scene.flowgraph.follow_timeline, scene.frame_end = True, {fell + 10}\nNone")
    show_timeline(window, -20, fell + 20)

    window.point(ruler(window, fell))
    window.xdotool("mousedown", 1)
    fallen = window(f"{TOP}.z")
    window.point(ruler(window, clicked + 10))
    falling = window(POSES)
    window.screenshot(screenshots / "Tower scrubbed back.png")
    assert fallen < 2 < window(f"{TOP}.z") and falling != standing
    window.point(ruler(window, -1))
    window.xdotool("mouseup", 1)
    assert window(POSES) == standing

    window(f"bpy.ops.export_scene.gltf(filepath={str(tmp_path / 'tower.glb')!r})")
    assert babylon.validator_errors([tmp_path / "tower.glb"]) == [[]]
