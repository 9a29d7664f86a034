"""`scene.flowgraph`."""

from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty

from ..playback import current_session, timeline, viewport
from ..storage.stored import assets_in


def _refresh(settings: Any, _context: Any) -> None:
    timeline.follow(settings.id_data)


def _toggle_following(settings: Any, context: Any) -> None:
    # A render changes frames from its own thread, which is safe only with the interface locked.
    render = settings.id_data.render
    if settings.follow_timeline and not render.use_lock_interface:
        render.use_lock_interface = settings.locked_interface = True
    elif settings.locked_interface and not settings.follow_timeline:
        render.use_lock_interface = settings.locked_interface = False
    if current_session.is_playing() and settings.follow_timeline:
        viewport.stop()
    if current_session.state.is_suspended:
        current_session.end()
    _refresh(settings, context)


class SceneSettings(bpy.types.PropertyGroup):
    follow_timeline: BoolProperty(
        name="Follow Timeline",
        description="Run the graphs with the current frame, to scrub and render them. "
        "Time zero is the start frame",
        update=_toggle_following,
        options=set(),
    )
    seed: IntProperty(
        name="Seed",
        description="The same seed gives the same random numbers. A take has its own",
        update=_refresh,
        options=set(),
    )
    rate: IntProperty(
        name="Steps per Second",
        description="How often graphs tick. A multiple of the frame rate renders most smoothly. "
        "A take has its own",
        default=60,
        min=1,
        max=1000,
        update=_refresh,
        options=set(),
    )
    locked_interface: BoolProperty(description="Whether following turned Lock Interface on")


def chosen_asset(context: Any) -> Any:
    """The stored asset that the panels show: that of the active object, or else the first."""
    assets, active = assets_in(context.scene), context.view_layer.objects.active
    holding = (each for each in assets if active and each.all_objects.get(active.name) == active)
    using = (c for c in assets if any(b.id == active for b in c.flowgraph.blocks))
    found = next(holding, None) or next(using if active and assets[1:] else iter(()), None)
    found = found or next(iter(assets), None)
    return found.flowgraph if found else None


CLASSES = (SceneSettings,)
