"""What belongs to a whole Flowlab game: its levels, its screen, its saved values and its file."""

from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.props import EnumProperty, IntVectorProperty, StringProperty
from bpy.types import Collection, Context, Object, Scene
from bpy_extras.io_utils import ExportHelper

from ....core import FlowgraphError
from ....core.diagnostics import printable
from ....core.formats.flowlab.level_list import ON_LEVEL_START, RESETS, SCREEN_RANGE
from ....core.formats.gltf.upgrade.saving import replace_file
from ...compiling.program_sources import sources_in
from ...nodes.typed_api import Status, given
from ...playback import current_session, timeline, viewport
from ...ui.panels import SidebarPanel
from . import levels
from .level_collections import LEVEL, ROLE_PROPERTY, ROLES, TEMPLATES, with_role

RESET_ITEMS = [
    ("LEVEL_START", "On Level Start", "Make its objects anew whenever a level is loaded"),
    ("KEEP_ON_RESTART", "Keep on Restart", "Keep its objects as they are when a level restarts"),
    ("KEEP_BETWEEN_LEVELS", "Keep Between Levels", "Keep its objects until the game restarts"),
]
"""In the order of `RESETS`."""


class GameOperator(bpy.types.Operator):
    """The base of the operators that need a Flowlab game which is not playing."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("The scene needs Flowlab behaviours, and must not be playing")
        return levels.level_in(given(context.scene)) is not None and not viewport.state.play


class ExportGame(GameOperator, ExportHelper):  # type: ignore[misc]
    """Write the game without its meshes, for `flowgraph run` and `flowgraph check`"""

    bl_idname, bl_label = "flowgraph.export_flowlab", "Export Game"
    filename_ext = ".gltf"

    filter_glob: StringProperty(default="*.gltf", options={"HIDDEN"})
    filepath: StringProperty(name="File Path", description="The file to write", subtype="FILE_PATH")

    def execute(self, context: Context) -> Status:
        scene = given(context.scene)
        source = next(each for each in sources_in(scene) if each.stored == levels.level_in(scene))
        current_session.end()  # The timeline's program may be older than the last edit.
        try:
            text = current_session.program_of(source, scene).text
            replace_file(Path(bpy.path.abspath(self.filepath)).resolve(), [text.encode(), b"\n"])
        except (FlowgraphError, OSError) as fault:
            why = (
                fault.strerror if isinstance(fault, OSError) else fault.diagnostics[0].plain_text()
            )
            self.report({"ERROR"}, f"The game was not written: {why}")
            return {"CANCELLED"}
        finally:
            timeline.follow(scene)
        return {"FINISHED"}


class ForgetSavedValues(GameOperator):
    """Delete all that Save Value and Game Save have kept for this game. Takes keep their own"""

    bl_idname, bl_label = "flowgraph.forget_flowlab_saves", "Forget Saved Values"

    def invoke(self, context: Context, event: bpy.types.Event) -> Status:
        return given(context.window_manager).invoke_confirm(self, event)

    def execute(self, context: Context) -> Status:
        try:
            levels.saves_path(given(context.scene)).unlink(missing_ok=True)
        except OSError as why:
            self.report({"ERROR"}, f"The saved values were not deleted: {why.strerror}")
            return {"CANCELLED"}
        return {"FINISHED"}


class FlowlabGamePanel(SidebarPanel):
    """The game's levels and screen, with buttons for its file and its saved values."""

    bl_idname, bl_label = "FLOWGRAPH_PT_flowlab_game", "Game"
    bl_parent_id = "FLOWGRAPH_PT_flowlab"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return levels.level_in(given(context.scene)) is not None

    def draw(self, context: Context) -> None:
        scene, column = given(context.scene), self.layout.column()
        column.enabled = viewport.state.play is None
        names = {c: f"{i}: {c.name}" for i, c in enumerate(with_role(scene, LEVEL), 1)}
        for each in filter(None, (*with_role(scene, TEMPLATES), context.collection)):
            if each != scene.collection:
                names.setdefault(each, each.name)
        for each, name in names.items():
            row = column.split(factor=0.55)
            row.label(text=printable(name), translate=False)
            row.prop(each, ROLE_PROPERTY, text="")
        if not names:
            column.label(text="Select a collection to make it a level")
        column.row().prop(scene, "flowgraph_screen")
        column.operator(ExportGame.bl_idname, icon="EXPORT")
        column.operator(ForgetSavedValues.bl_idname, icon="TRASH")


def _reset_of(block: Object) -> int:
    scene = given(bpy.context.scene)
    entry = levels.types_in(scene).get(levels.type_name(block), {})
    return RESETS.index(entry.get("reset", ON_LEVEL_START))


def _set_reset(block: Object, index: int) -> None:
    with levels.changing_type(given(bpy.context.scene), block) as entry:
        entry["reset"] = RESETS[index]


def _screen_of(scene: Scene) -> list[int]:
    return [round(each) for each in levels.screen_in(scene)]


def _set_screen(scene: Scene, size: Sequence[int]) -> None:
    levels.change_game(scene, screen=[*size])


def properties() -> list[tuple[type, str, object]]:
    """Return the owner, name and definition of each property of a game."""
    role = EnumProperty(
        name="Role", description="What it is in a Flowlab game", items=ROLES, options=set()
    )
    reset = EnumProperty(
        name="Reset",
        description="Which loads of a level the objects of its Flowlab type outlast",
        items=RESET_ITEMS,
        get=_reset_of,
        set=_set_reset,
        options=set(),
    )
    screen = IntVectorProperty(
        name="Screen",
        description="The width and the height of the Flowlab game's screen, in cells",
        size=2,
        min=int(SCREEN_RANGE[0]),
        max=int(SCREEN_RANGE[1]),
        get=_screen_of,
        set=_set_screen,
        options=set(),
    )
    return [
        (Collection, ROLE_PROPERTY, role),
        (Object, "flowgraph_reset", reset),
        (Scene, "flowgraph_screen", screen),
    ]


CLASSES = (ExportGame, ForgetSavedValues, FlowlabGamePanel)
