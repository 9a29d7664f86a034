"""A Flowlab platformer, played with real keys."""

import json

from support.flowlab import Sheet

HERO = "bpy.data.objects['Hero']"
PLACE = f"[round({HERO}.location.x, 1), round({HERO}.location.z, 1)]"
LEVEL = """
    cells = [("Grass" if x % 4 else "Ice", x, 0) for x in range(-8, 9)]
    cells += [("Step", x, 1) for x in range(1, 9)] + [("Wall", 8, z) for z in range(2, 6)]
    for name, x, z in [*cells, ("Hero", -7, 3)]:
        bpy.ops.mesh.primitive_cube_add(size=1, location=(x, 0, z))
        bpy.context.object.name = name
    view = bpy.context.area.spaces.active
    view.region_3d.view_distance, view.region_3d.view_location = 19, (3, 0, 2)
    view.shading.color_type = 'RANDOM'
    bpy.ops.view3d.view_axis(type='FRONT')
"""


def test_a_player_runs_and_jumps_across_a_floor_of_tiles(window, screenshots):
    s = Sheet()
    s.number(s.key("D", repeats=True), 8) >> s.add("Velocity")["x"]
    s.number(s.add("Keyboard", keyCode=32), 10) >> s.add("Impulse")["y"]
    s.log(s.add("Collision", left=False, top=False, bottom=False), "wall")
    window("bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)")
    window(LEVEL)
    window(f"setattr(bpy.context.window_manager, 'clipboard', {json.dumps(s.payload)!r})")
    window(f"""
        bpy.ops.flowgraph.paste_flowlab()
        {HERO}.flowgraph_body.shape, {HERO}.flowgraph_body.friction = 'rectangle', 0
        bpy.data.objects['Ice'].flowgraph_body.friction = 0
        bpy.ops.flowgraph.play()
    """)
    window.wait_for(PLACE, [-7, 1])
    window.point("Hero")
    window.xdotool("keydown", "d")
    window.wait_for(PLACE, [0, 1])
    window.screenshot(screenshots / "platformer_at_the_step.png")
    window.xdotool("key", "space")
    window.wait_for(PLACE, [7, 2])
    window.xdotool("keyup", "d")
    window.screenshot(screenshots / "platformer_at_the_wall.png")
    # Only the step and the wall were met from the side, and no seam.
    assert window("len(stored().player.variables['log'])") == 2
    window.xdotool("key", "Escape")
    window.wait_for(PLACE, [-7, 3])
