"""What the panels say about a program while nothing plays: its faults, and what cannot follow."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene

from ...core import Diagnostic, FlowgraphError
from ...core.authoring.model import Instance
from .. import file_state
from ..bodies import fingerprint, world
from ..bodies.describing import has_physics
from ..nodes import reading
from ..scene_map.dependencies import sources_of
from ..scene_map.modifier_sources import ModifierSources
from .followers import Followers
from .program import Program, ProgramBuilder
from .program_sources import ProgramSource
from .scopes import Scopes
from .skinning import plain_skinning


class Overview(NamedTuple):
    """What mapping and compiling a source has found."""

    diagnostics: list[Diagnostic]
    followers: Followers
    program: Program | None = None
    """Without its Actions, which are not sampled for this."""


@dataclass
class Overviews:
    """The overview of each source, with the state of the file that it is of."""

    by_source: dict[tuple[int, Instance], tuple[object, Overview]] = field(default_factory=dict)
    active: tuple[int, object] = 0, None
    """The id of the object that a panel has shown last, and what that depended on."""


_known = file_state.part(Overviews)


def follow_edits_of(active: Object) -> None:
    """Forget the overviews if an object's constraints, drivers or modifiers have been edited."""
    read = (*sources_of(active), *(each.block for each in ModifierSources().of(active)))
    marks = {each.session_uid for each in read}, {what for _, what in plain_skinning(active)}
    if _known.active[0] == active.session_uid and _known.active[1] != marks:
        _known.by_source.clear()
    _known.active = active.session_uid, marks


class OverviewReader:
    """Gives the overviews of one scene's sources. It must not be kept across an edit.

    It changes no data, so a panel may use it while it draws.
    """

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def of(self, source: ProgramSource) -> Overview:
        stored, key = source.stored, (source.uid, source.instance)
        state = reading.edit_count(), self._counts, stored and (stored.revision, stored.graph)
        known = _known.by_source.get(key)
        if known is None or known[0] != (state, self._bodies_state(known[1])):
            try:
                program = ProgramBuilder(source, self._scopes).build(samples=False)
                found = Overview(program.diagnostics, program.followers, program)
            except FlowgraphError as fault:
                found = Overview(fault.diagnostics, Followers())
            _known.by_source[key] = (state, self._bodies_state(found)), found
        return _known.by_source[key][1]

    @cached_property
    def _scopes(self) -> Scopes:
        return Scopes(self._scene)

    @cached_property
    def _counts(self) -> tuple[int, ...]:
        return len(self._scene.objects), len(bpy.data.materials), len(bpy.data.actions)

    @cached_property
    def _body_settings(self) -> object:
        own = (fingerprint.of_settings(each) for each in self._scene.objects if has_physics(each))
        return [*own, *world.unsupported(self._scene)]

    def _bodies_state(self, overview: Overview) -> object:
        """Return what changes when a user follows a warning's advice on Rigid Body settings."""
        codes = ("lost-target", "physics-unsupported")
        return self._body_settings if any(e.code in codes for e in overview.diagnostics) else None
