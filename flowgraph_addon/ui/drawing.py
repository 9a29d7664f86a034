"""Draws flat shapes over an editor."""

from collections.abc import Sequence

Colour = tuple[float, float, float, float]
Point = tuple[float, float]


def fill(strip: Sequence[Point], colour: Colour) -> None:
    """Fill a strip of triangles, in a region's pixels."""
    import gpu  # The bpy module may lack it, and never draws.
    from gpu_extras.batch import batch_for_shader

    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRI_STRIP", {"pos": strip}).draw(shader)
    gpu.state.blend_set("NONE")
