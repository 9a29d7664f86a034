"""`scene.flowgraph`."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty

from ...core.runtime.base_player import BasePlayer
from ..compiling.program_sources import ProgramSource, listed_sources
from ..playback import current_session, timeline, viewport
from ..playback.asset_settings import player_of
from ..storage.takes import InstanceTakes, TakeHolder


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


class SceneSettings(TakeHolder):
    """`scene.flowgraph`. Its takes are those of the behaviours of the scene and its objects."""

    enabled: BoolProperty(name="Plays", description="Run the scene's own behaviours", default=True)
    instance_takes: CollectionProperty(type=InstanceTakes)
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

    @property
    def player(self) -> BasePlayer | None:
        """The player of the scene's own behaviours while they play; otherwise None."""
        return player_of(self.id_data)


def chosen_source(context: bpy.types.Context) -> ProgramSource | None:
    """Return the source that the panels show: that of the active object, or else the first."""
    sources = listed_sources(context.scene) if context.scene else []
    active: Any = context.view_layer.objects.active if context.view_layer else None

    def has_active(source: ProgramSource) -> bool:
        if source.stored is None:
            return bool(active.flowgraph_behaviours)
        if source.instancers:
            return bool(source.instancers[0] == active)
        return any(each.id == active for each in source.stored.blocks)

    own_first = sorted(sources, key=lambda each: each.stored is not None)
    found = filter(has_active, own_first if active and sources[1:] else ())
    return next(found, None) or next(iter(sources), None)


CLASSES = (SceneSettings,)
