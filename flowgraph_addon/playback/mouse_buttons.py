"""Gives the mouse's buttons and moves to the graphs that listen for more than clicks."""

from collections.abc import Iterable

from mathutils import geometry

from ...core.runtime.inputs import RIGHT
from ...core.scene.model import SELECTABLE
from . import picking
from .running_asset import RunningAsset


def give(
    assets: Iterable[RunningAsset],
    kind: str,
    button: int,
    ray: picking.Ray | None,
    hits: list[picking.Hit],
) -> bool:
    """Pass a "press", "release" or "move" of the mouse on. Return whether a graph uses it."""
    hit, is_used = picking.first(hits, SELECTABLE), False
    for running in assets:
        player = running.player
        node = hit.nodes.get(running) if hit else None
        if not player.wants(kind, node) or (kind == "move" and running.is_held):
            continue
        if button == RIGHT and not any(each.usage.right_clicks for each in player.graph.nodes):
            continue  # It stays Blender's context menu.
        to_asset = running.sync.bound.space().inverted_safe()
        point = to_asset @ hit.point if hit and node is not None else None
        if running.adapter.plays_in_a_plane and ray:
            ends = to_asset @ ray.origin, to_asset @ (ray.origin + ray.direction)
            point = geometry.intersect_line_plane(*ends, (0, 0, 0), (0, 0, 1)) or point
        player.give(player.inputs.mouse(kind, node, point[:] if point else None, 0, button))
        is_used = True
    return is_used
