"""`scene.flowgraph`: how a scene plays, and which of its programs the panels show."""

from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty
from bpy.types import Context, Scene

from ...core.runtime.base_player import BasePlayer
from ..compiling.program_sources import ProgramSource, listed_sources
from ..nodes.behaviours import behaviours_of
from ..nodes.typed_api import active_object, given
from ..playback import current_session, timeline, viewport
from ..playback.asset_settings import player_of
from ..storage.takes import InstanceTakes, TakeHolder


def _refresh(settings: "SceneSettings", context: Context) -> None:
    """Show the current frame again, with changed settings."""
    timeline.follow(settings.scene)


def _toggle_following(settings: "SceneSettings", context: Context) -> None:
    """Start or stop following the timeline, and lock the interface during renders to match."""
    # A render changes frames from its own thread, which is safe only with the interface locked.
    render = settings.scene.render
    if settings.follow_timeline and not render.use_lock_interface:
        render.use_lock_interface = settings.locked_interface = True
    elif settings.locked_interface and not settings.follow_timeline:
        render.use_lock_interface = settings.locked_interface = False
    if current_session.is_playing() and settings.follow_timeline:
        viewport.stop()
    if current_session.state.is_suspended:
        current_session.end()
    if settings.follow_timeline:
        current_session.keep_tweaks()
    _refresh(settings, context)


class SceneSettings(TakeHolder):
    """`scene.flowgraph`. Its takes are those of the behaviours of the scene and its objects."""

    enabled: BoolProperty(name="Plays", description="Run the scene's own behaviours", default=True)
    instance_takes: CollectionProperty(type=InstanceTakes)
    markers: StringProperty(description="The timeline markers that were made for the takes")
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
    def scene(self) -> Scene:
        """The scene that has these settings."""
        assert isinstance(self.id_data, Scene)
        return self.id_data

    @property
    def player(self) -> BasePlayer | None:
        """The player of the scene's own behaviours while they play; otherwise None."""
        return player_of(self.id_data)


def settings_in(scene: Scene) -> SceneSettings:
    """Return `scene.flowgraph`, which Blender's stubs do not know."""
    return scene.flowgraph  # type: ignore[attr-defined, no-any-return]


def chosen_source(context: Context) -> ProgramSource | None:
    """Return the source that the panels show: that of the active object, or else the first."""
    sources = listed_sources(context.scene) if context.scene else []
    active = active_object(context) if context.view_layer else None

    def has_active(source: ProgramSource) -> bool:
        if source.stored is None:
            return bool(behaviours_of(given(active)))
        if source.instancers:
            return bool(source.instancers[0] == active)
        return any(each.id == active for each in source.stored.blocks)

    own_first = sorted(sources, key=lambda each: each.stored is not None)
    found = filter(has_active, own_first if active and sources[1:] else ())
    return next(found, None) or next(iter(sources), None)


CLASSES = (SceneSettings,)
