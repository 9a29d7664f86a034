"""What the panels say about a program while nothing plays: its faults, and what cannot follow."""

from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
from bpy.types import Scene

from ...core import Diagnostic, FlowgraphError
from ...core.authoring.model import Instance
from .. import file_state
from ..bodies import fingerprint
from ..bodies.describing import has_physics
from ..nodes import reading
from .followers import Followers
from .program import Program, ProgramBuilder
from .program_sources import ProgramSource
from .scopes import Scopes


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


_known = file_state.part(Overviews)


def overview_of(source: ProgramSource, scene: Scene) -> Overview:
    """Return a source's overview. It changes no data, so a panel may ask while it draws."""
    stored, key = source.stored, (source.uid, source.instance)
    counts = len(scene.objects), len(bpy.data.materials), len(bpy.data.actions)
    state = reading.edit_count(), counts, stored and (stored.revision, stored.graph)
    known = _known.by_source.get(key)
    if known is None or known[0] != (state, _bodies_state(known[1], scene)):
        try:
            program = ProgramBuilder(source, Scopes(scene)).build(samples=False)
            found = Overview(program.diagnostics, program.followers, program)
        except FlowgraphError as fault:
            found = Overview(fault.diagnostics, Followers())
        _known.by_source[key] = (state, _bodies_state(found, scene)), found
    return _known.by_source[key][1]


def _bodies_state(overview: Overview, scene: Scene) -> object:
    """Return what changes when a user follows a warning's advice on Rigid Body settings."""
    if not any(
        each.code in ("lost-target", "physics-unsupported") for each in overview.diagnostics
    ):
        return None
    return [fingerprint.of_settings(each) for each in scene.objects if has_physics(each)]


def forget_overviews() -> None:
    """Call when what the scene's objects depend on may have changed."""
    file_state.discard(Overviews)
