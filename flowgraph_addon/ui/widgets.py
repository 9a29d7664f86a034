"""Pieces of interface that several panels and operators share."""

import textwrap
from itertools import islice
from typing import Any

from bpy.types import Context, Object, Operator, OperatorProperties, UILayout

from ...core import Action, LogLine
from ...core.diagnostics import printable
from ..nodes.typed_api import Icon, Status, button, given, selected_objects
from ..playback import current_session, debugging, viewport
from ..playback.session import Line

ICONS: dict[str, Icon] = {"error": "CANCEL", "warning": "ERROR", "info": "INFO"}
LOG_LINES, REMARKS = 12, 6


def paragraph(
    layout: UILayout, context: Context, text: str, icon: Icon = "NONE", taken: int = 0
) -> None:
    """Draw a text, wrapped to the region. `taken` is the width of what else is in the row."""
    room = given(context.region).width / given(context.preferences).system.ui_scale - taken
    room -= 55 if icon == "NONE" else 80
    column = layout.column(align=True)
    column.scale_y = 0.8
    lines = textwrap.wrap(printable(text), max(int(room / 6.4), 10), max_lines=14, placeholder="…")
    for position, line in enumerate(lines):
        shown: Icon = "BLANK1" if position and icon != "NONE" else icon
        column.label(text=line, icon=shown, translate=False)


def link(layout: UILayout, uid: int, node: int | str, text: str = "", **looks: Any) -> None:
    """Draw a button that shows a node in the editor, given its index or a diagnostic's location."""
    looks = looks if text else {"icon": "FORWARD", **looks}
    looks["location" if isinstance(node, str) else "node"] = node
    button(layout, "flowgraph.show_node", printable(text), asset=uid, **looks)


def dot(layout: UILayout, operator: str, is_set: bool, text: str = "") -> OperatorProperties:
    """Draw a breakpoint's button, which is red while it is set, and return its properties."""
    row = layout.row(align=True)
    row.alert = is_set
    icon: Icon = "RADIOBUT_ON" if is_set else "RADIOBUT_OFF"
    return given(row.operator(operator, text=text, icon=icon))


def remark(
    layout: UILayout,
    context: Context,
    text: str,
    uid: int,
    node: int | str | None,
    icon: Icon = "NONE",
) -> None:
    """Draw a paragraph, with a link to the node that it is about."""
    row = layout.row()
    paragraph(row, context, text, icon, 0 if node is None else 25)
    if node is not None:
        link(row, uid, node)


def last_click(layout: UILayout, context: Context) -> None:
    """Draw the account of what the last click during Play did."""
    session = current_session.state.last
    click = session.click if session else None
    if click is None:
        paragraph(layout, context, "Click the model during Play to learn what that does.")
        return
    remarks = click.remarks
    chosen = debugging.settings()
    ranked = sorted(remarks, key=lambda each: not (each.is_fault or each is remarks[0]))
    kept = ranked if chosen.all_remarks else ranked[:REMARKS]
    for text, node, is_fault in (each for each in remarks if each in kept):
        remark(layout, context, text, click.running.uid, node, "ERROR" if is_fault else "NONE")
    if len(remarks) > REMARKS:
        layout.prop(chosen, "all_remarks", text=f"Show All {len(remarks)}")


def log(layout: UILayout, context: Context) -> None:
    """Draw the newest lines that the graphs have logged or sent, with their filters."""
    session, chosen = current_session.state.last, debugging.settings()
    row = layout.row()
    row.enabled = not (viewport.state.play and session and session.paused)
    row.prop(chosen, "verbose")
    if not (session and session.log):
        paragraph(layout, context, "What the graph logs or sends appears here.")
        return
    row = layout.row()
    row.prop(chosen, "severity")
    row.prop(chosen, "show_events")

    def is_shown(line: Line) -> bool:
        if isinstance(line.effect, LogLine):
            return not chosen.severity or line.effect.severity >= chosen.severity
        return isinstance(line.effect, Action) or bool(chosen.show_events)

    newest = list(islice(filter(is_shown, reversed(session.log)), LOG_LINES))
    for time, running, effect in reversed(newest):
        source = f"{running.name}: " if len(session.assets) > 1 else ""
        level = f"[{effect.severity}] " if isinstance(effect, LogLine) and effect.severity else ""
        node = effect.graph_node if isinstance(effect, Action) else effect.node
        remark(layout, context, f"{time:.2f}  {source}{level}{effect}", running.uid, node)


def select(operator: Operator, context: Context, objects: list[Object]) -> Status:
    """Select some objects and no others for an operator, and return the operator's result."""
    in_layer = given(context.view_layer).objects
    objects = [each for each in objects if each.name in in_layer]
    if not objects:
        operator.report({"WARNING"}, "No object in this view layer shows it")
        return {"CANCELLED"}
    for each in selected_objects(context):
        each.select_set(False)
    for each in objects:
        each.select_set(True)
    in_layer.active = objects[0]
    return {"FINISHED"}
