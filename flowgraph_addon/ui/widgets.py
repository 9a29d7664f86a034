"""Pieces of interface that several panels and operators share."""

import textwrap
from itertools import islice
from typing import Any

from ...core import LogLine
from ...core.diagnostics import printable
from ..playback import current_session
from ..playback.session import Line

ICONS = {"error": "CANCEL", "warning": "ERROR", "info": "INFO"}
LOG_LINES, REMARKS = 12, 6


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE", taken: int = 0) -> None:
    """Labels do not wrap by themselves. `taken` is the width of what else is in the row."""
    room = context.region.width / context.preferences.system.ui_scale - taken
    room -= 55 if icon == "NONE" else 80
    column = layout.column(align=True)
    column.scale_y = 0.8
    lines = textwrap.wrap(printable(text), max(int(room / 6.4), 10), max_lines=14, placeholder="…")
    for position, line in enumerate(lines):
        shown = "BLANK1" if position and icon != "NONE" else icon
        column.label(text=line, icon=shown, translate=False)


def link(layout: Any, uid: int, node: int, text: str = "", **looks: Any) -> None:
    """A button that shows one of an asset's graph nodes in the editor."""
    looks = looks if text else {"icon": "FORWARD", **looks}
    button = layout.operator("flowgraph.show_node", text=printable(text), translate=False, **looks)
    button.asset, button.node = uid, node


def dot(layout: Any, operator: str, is_set: bool, text: str = "") -> Any:
    """A breakpoint's button, which is red while it is set."""
    row = layout.row(align=True)
    row.alert = is_set
    icon = "RADIOBUT_ON" if is_set else "RADIOBUT_OFF"
    return row.operator(operator, text=text, icon=icon)


def remark(
    layout: Any, context: Any, text: str, uid: int, node: int | None, icon: str = "NONE"
) -> None:
    """A paragraph, with a link to the node that it is about."""
    row = layout.row()
    paragraph(row, context, text, icon, 0 if node is None else 25)
    if node is not None:
        link(row, uid, node)


def last_click(layout: Any, context: Any) -> None:
    click = current_session.state.last.click if current_session.state.last else None
    if click is None:
        paragraph(layout, context, "Click the model during Play to learn what that does.")
        return
    remarks = click.remarks
    chosen = context.window_manager.flowgraph
    ranked = sorted(remarks, key=lambda each: not (each.is_fault or each is remarks[0]))
    kept = ranked if chosen.all_remarks else ranked[:REMARKS]
    for text, node, is_fault in (each for each in remarks if each in kept):
        remark(layout, context, text, click.running.uid, node, "ERROR" if is_fault else "NONE")
    if len(remarks) > REMARKS:
        layout.prop(chosen, "all_remarks", text=f"Show All {len(remarks)}")


def log(layout: Any, context: Any) -> None:
    session, chosen = current_session.state.last, context.window_manager.flowgraph
    if not (session and session.log):
        paragraph(layout, context, "What the graph logs or sends appears here.")
        return
    row = layout.row()
    row.prop(chosen, "severity")
    row.prop(chosen, "show_events")

    def is_shown(line: Line) -> bool:
        if isinstance(line.effect, LogLine):
            return not chosen.severity or line.effect.severity >= chosen.severity
        return bool(chosen.show_events)

    for time, running, effect in list(islice(filter(is_shown, reversed(session.log)), LOG_LINES))[
        ::-1
    ]:
        source = f"{running.name}: " if len(session.assets) > 1 else ""
        level = f"[{effect.severity}] " if isinstance(effect, LogLine) and effect.severity else ""
        remark(layout, context, f"{time:.2f}  {source}{level}{effect}", running.uid, effect.node)


def select(operator: Any, context: Any, objects: list[Any]) -> Any:
    """The body of an operator that selects some objects."""
    objects = [each for each in objects if each.name in context.view_layer.objects]
    if not objects:
        operator.report({"WARNING"}, "No object in this view layer shows it")
        return {"CANCELLED"}
    for each in list(context.view_layer.objects.selected):
        each.select_set(False)
    for each in objects:
        each.select_set(True)
    context.view_layer.objects.active = objects[0]
    return {"FINISHED"}
