"""Play, Pause, Step, Restart and Stop."""

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Operator, OperatorProperties

from ...core.diagnostics import printable
from ..compiling.program_sources import listed_sources
from ..nodes.typed_api import Status, given
from ..playback import viewport, views


class AssetOperator(bpy.types.Operator):
    """The base of the operators that need a scene with a graph."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("The scene has no behaviour graph")
        return bool(listed_sources(given(context.scene)))


class PlayingOperator(bpy.types.Operator):
    """The base of the operators that need Play to be running or paused."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Nothing is playing")
        return viewport.state.play is not None


def is_recording() -> bool:
    """Whether Play is running, and will be kept as a take."""
    play = viewport.state.play
    return play is not None and play.records


def begin(
    operator: Operator, context: Context, records: bool, paused: bool, stepping: int = 0
) -> Status:
    """Start Play for an operator, which reports the reason if nothing can play."""
    session = viewport.start(context, records, paused, stepping)
    if viewport.state.play is None:
        faults = [found for each in session.refused.values() for found in each]
        why = faults[0].message if faults else "Every asset is switched off."
        operator.report({"ERROR"}, printable(f"Nothing can play. {why}"))
        return {"CANCELLED"}
    views.redraw(sidebar_only=False)
    return {"FINISHED"}


class PlayOperator(AssetOperator):
    """Run the scene's graphs in real time. Click and hover the model; Esc stops"""

    bl_idname, bl_label = "flowgraph.play", "Play"

    record: BoolProperty(name="Record", description="Keep the run as a take", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        recording = "Play, and keep the clicks, hovers and edits as a take for the timeline"
        return recording if properties.record else str(cls.__doc__)

    def execute(self, context: Context) -> Status:
        if (play := viewport.state.play) is None:
            return begin(self, context, self.record, paused=False)
        play.records |= self.record
        viewport.resume()
        return {"FINISHED"}


class PauseOperator(PlayingOperator):
    """Hold the graphs where they are"""

    bl_idname, bl_label = "flowgraph.pause", "Pause"

    def execute(self, context: Context) -> Status:
        if play := viewport.state.play:
            play.is_paused = True
        return {"FINISHED"}


class StepOperator(AssetOperator):
    """Play to the end of the next frame, and pause"""

    bl_idname, bl_label = "flowgraph.step", "Step"

    def execute(self, context: Context) -> Status:
        if (play := viewport.state.play) is None:
            return begin(self, context, records=False, paused=True)
        play.is_paused = True
        viewport.step()
        views.redraw(sidebar_only=True)
        return {"FINISHED"}


class RestartOperator(PlayingOperator):
    """Play again from the beginning. A game level keeps its Globals"""

    bl_idname, bl_label = "flowgraph.restart", "Restart"

    def execute(self, context: Context) -> Status:
        if viewport.restart_by_event():
            return {"FINISHED"}
        return begin(self, context, is_recording(), paused=False)


class StopOperator(PlayingOperator):
    """Stop playing, and put the scene back as it was"""

    bl_idname, bl_label = "flowgraph.stop", "Stop"

    def execute(self, context: Context) -> Status:
        stop_with_undo_step()
        return {"FINISHED"}


def stop_with_undo_step() -> None:
    """Stop Play, and add an undo step if that has stored a take."""
    records = is_recording()
    viewport.stop()
    if records:
        bpy.ops.ed.undo_push(message="Record Take")


CLASSES = (PlayOperator, PauseOperator, StepOperator, RestartOperator, StopOperator)
