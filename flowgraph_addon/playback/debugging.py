"""`window_manager.flowgraph`: when Play runs under the debugger, and where that stops."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Scene

from ...core import AtNode, Debugger, OnChange, OnErr, OnNaN
from ...core.debug.breakpoints import Breakpoint
from ...core.debug.conditions import link_condition
from ...core.debug.source_map import CompiledMap, IndexMap, SourceMap
from ...core.runtime.operands import Getter
from .. import file_state
from ..compiling.program import Program
from . import current_session, saved_breakpoints, views
from .saved_breakpoints import SavedBreakpoint, breakpoints_in
from .session import verbose_choice


@dataclass
class DebuggedPrograms:
    """What the debugger knows of the programs that play, by their uid and instance."""

    sources: dict[object, tuple[Program, SourceMap]] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)
    """By a breakpoint's position, why its condition cannot be tested."""


state = file_state.part(DebuggedPrograms)


def settings() -> "DebugSettings":
    return bpy.context.window_manager.flowgraph  # type: ignore[union-attr, no-any-return]


def is_wanted() -> bool:
    """Whether Play is to run under the debugger."""
    return bool(settings().attach) or views.has_editor()


def sync() -> None:
    """Attach the debugger while an editor is open, and give it the breakpoints."""
    chosen, session = settings(), current_session.state.session
    scene, state.faults = current_session.scene_of_session(), {}
    if not (session and scene and current_session.is_playing()):
        return
    saved_breakpoints.follow_renaming(scene)
    session.is_debugged = is_wanted()
    for running in session.assets:
        running.set_verbose(verbose_choice())
        running.set_debugging(session.is_debugged)
        if debugger := running.debugger:
            debugger.step_targets = source_map_of(running.program).step_targets
            debugger.break_on(*_breakpoints(scene, running.program, debugger))
            debugger.set_profiling(chosen.profile)


def source_map_of(program: Program) -> SourceMap:
    """Return a program's source map. Raises FlowgraphError if it has no graph."""
    key = program.uid, program.instance
    known = state.sources.get(key)
    if known is None or known[0] is not program:
        compiled = program.compiled
        made = (
            CompiledMap(compiled)
            if compiled
            else IndexMap(program.asset.graph(program.graph_index))
        )
        known = state.sources[key] = program, made
    return known[1]


def _breakpoints(scene: Scene, program: Program, debugger: Debugger) -> list[Breakpoint]:
    chosen, sources = settings(), source_map_of(program)
    found: list[Breakpoint] = [OnErr()] if chosen.on_err else []
    found += [OnNaN()] if chosen.on_nan else []
    for position, saved in breakpoints_in(scene, program.uid, program.graph_index):
        if saved.enabled and saved.node:
            own = sources if saved.tree else IndexMap(debugger.graph)
            found += _at_nodes(position, saved, own, debugger)
        elif saved.enabled:
            found += map(OnChange, saved.watched(program, sources))
    return found


def _at_nodes(
    position: int, saved: SavedBreakpoint, sources: SourceMap, debugger: Debugger
) -> Iterator[AtNode]:
    for address in saved.addresses(sources):
        condition, names = saved.condition.strip(), dict[str, Getter]()
        if condition:
            variables = sources.variables_of(address.use).items()
            # A group's own variable is known by its last name, as its nodes know it.
            names = {
                name.rpartition(".")[2]: partial(debugger.variables.__getitem__, index)
                for name, index in variables
                if isinstance(sources, CompiledMap)
            }
            names |= sources.socket_names(debugger, address)
        for node in sources.stops_at(address):
            try:
                link_condition(debugger, node, condition or "True", names)
            except ValueError as why:
                # It always stops then, which is sooner noticed than never.
                state.faults[position], condition = str(why), ""
            yield AtNode(node, condition, saved.hits, names)


def _changed(_settings: "DebugSettings", _context: Context) -> None:
    sync()


class DebugSettings(bpy.types.PropertyGroup):
    speed: FloatProperty(
        name="Speed",
        description="How fast Play runs. The graph's own clock and results stay the same",
        default=1,
        min=0.1,
        max=4,
        precision=1,
    )
    attach: BoolProperty(description="Debug Play even while no editor is open", update=_changed)
    on_err: BoolProperty(
        name="On err",
        description="Stop before a node whose err flow is about to fire",
        update=_changed,
    )
    on_nan: BoolProperty(
        name="On NaN", description="Stop before NaN is used, and show its origin", update=_changed
    )
    profile: BoolProperty(
        name="Measure", description="Time each handler and node from now on", update=_changed
    )
    severity: IntProperty(
        name="Severity", description="Hide log lines of a lower severity, unless this is 0"
    )
    verbose: EnumProperty(
        name="Verbose",
        description="Log each node that runs, with all that it reads and writes",
        items=[
            ("FILE", "As Saved", "Only where the graph's file turns logging on"),
            ("ON", "On", "For every graph"),
            ("OFF", "Off", "For no graph"),
        ],
        update=_changed,
    )
    all_remarks: BoolProperty(name="Show All", description="List all that the click did")
    show_events: BoolProperty(name="Events", description="List the events sent too", default=True)

    def sync(self) -> None:
        """Bring Play up to date after a change to a breakpoint."""
        sync()


CLASSES = (*saved_breakpoints.CLASSES, DebugSettings)


def properties() -> list[tuple[type, str, object]]:
    """Return the properties to put on Blender's own types."""
    pointer = bpy.props.PointerProperty
    return [(Scene, "flowgraph_breakpoints", pointer(type=saved_breakpoints.SavedBreakpoints))]
