"""`window_manager.flowgraph`: the breakpoints, and when Play runs under the debugger."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)

from ...core import AtNode, Debugger, OnChange, OnErr, OnNaN
from ...core.debug.breakpoints import Breakpoint
from ...core.debug.conditions import link_condition
from ...core.graph import Graph
from ...core.scene.model import SceneModel
from . import current_session, views


def settings() -> Any:
    manager: Any = bpy.context.window_manager
    return manager.flowgraph


def sync(_changed: Any = None, _context: Any = None) -> None:
    """Attach the debugger while an editor is open, and give it the breakpoints."""
    chosen = settings()
    is_wanted = chosen.attach or views.has_editor()
    for running in (
        current_session.state.session.assets
        if current_session.state.session and current_session.is_playing()
        else ()
    ):
        running.set_debugging(is_wanted)
        if debugger := running.debugger:
            debugger.break_on(*_breakpoints(running.uid, debugger))
            debugger.set_profiling(chosen.profile)


def stops_in(uid: int, graph: int) -> list[Any]:
    return [each for each in settings().stops if (each.asset, each.graph) == (uid, graph)]


def toggle(uid: int, graph: int, **where: Any) -> None:
    """Remove the breakpoint that has these properties, or else add it."""
    stops, wanted = settings().stops, {"asset": uid, "graph": graph, **where}
    for place, stop in enumerate(stops):
        if all(getattr(stop, name) == value for name, value in wanted.items()):
            stops.remove(place)
            break
    else:
        stop = stops.add()
        for name, value in wanted.items():
            setattr(stop, name, value)
    sync()


def forget() -> None:
    """Breakpoints name an asset by an id that lasts only while its file is open."""
    settings().stops.clear()


def fault_of(stop: Any, debugger: Debugger) -> str | None:
    """Why a breakpoint's condition cannot be tested."""
    try:
        link_condition(debugger, stop.node, stop.condition.strip() or "True")
    except ValueError as why:
        return str(why)
    return None


def fits(stop: Any, graph: Graph, scene: SceneModel) -> bool:
    """An edit or an undo may have taken away what a breakpoint is at."""
    if stop.node >= 0:
        return stop.node < len(graph.nodes) and bool(graph.nodes[stop.node].op)
    return bool(
        stop.pointer in scene.stored if stop.pointer else stop.variable < len(graph.variables)
    )


def _breakpoints(uid: int, debugger: Debugger) -> list[Breakpoint]:
    chosen = settings()
    found: list[Breakpoint] = [OnErr()] if chosen.on_err else []
    found += [OnNaN()] if chosen.on_nan else []
    for stop in stops_in(uid, debugger.graph_index):
        if not (stop.enabled and fits(stop, debugger.graph, debugger.scene)):
            continue
        if stop.node < 0:
            found.append(OnChange(stop.pointer or stop.variable))
        else:
            # With a faulty condition it always stops, which is sooner noticed than never.
            condition = "" if fault_of(stop, debugger) else stop.condition
            found.append(AtNode(stop.node, condition, stop.hits))
    return found


class BreakpointSettings(bpy.types.PropertyGroup):
    """A breakpoint at a node or, where `node` is negative, on a pointer or a variable."""

    asset: IntProperty()
    graph: IntProperty()
    node: IntProperty(default=-1)
    variable: IntProperty(default=-1)
    pointer: StringProperty()
    enabled: BoolProperty(name="Enabled", description="Stop here", default=True, update=sync)
    condition: StringProperty(
        name="If",
        description="Stop only while this holds, as in: value.x > 2 and not locked. "
        "A name is a socket of the node or a variable",
        update=sync,
    )
    hits: IntProperty(
        name="From Hit",
        description="Let the node's earlier activations by",
        default=1,
        min=1,
        update=sync,
    )


class DebugSettings(bpy.types.PropertyGroup):
    speed: FloatProperty(
        name="Speed",
        description="How fast Play runs. The graph's own clock and results stay the same",
        default=1,
        min=0.1,
        max=4,
        precision=1,
    )
    attach: BoolProperty(description="Debug Play even while no editor is open", update=sync)
    stops: CollectionProperty(type=BreakpointSettings)
    on_err: BoolProperty(
        name="On err", description="Stop before a node whose err flow is about to fire", update=sync
    )
    on_nan: BoolProperty(
        name="On NaN", description="Stop before NaN is used, and show its origin", update=sync
    )
    profile: BoolProperty(
        name="Measure", description="Time each handler and node from now on", update=sync
    )
    severity: IntProperty(
        name="Severity", description="Hide log lines of a lower severity, unless this is 0"
    )
    all_remarks: BoolProperty(name="Show All", description="List all that the click did")
    show_events: BoolProperty(name="Events", description="List the events sent too", default=True)


CLASSES = (BreakpointSettings, DebugSettings)
