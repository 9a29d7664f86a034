"""Opening the editor, and going between its nodes and the scene's objects."""

from dataclasses import dataclass, field

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Operator, OperatorProperties, Scene

from ...core.debug.source_map import CompiledMap, UseId
from ...core.diagnostics import printable
from ...core.scene.model import NODES
from ...core.scene_usage import changed_slots
from ...core.view import search
from ...core.view.names import owner_of
from .. import file_state
from ..compiling.objects import objects_for, pointers_for
from ..compiling.program_sources import listed_sources
from ..library.tree_operator import refuse
from ..nodes.behaviours import active_behaviour
from ..nodes.typed_api import Status, active_object, given
from ..playback import debugging, viewport, views
from ..ui.widgets import select
from . import areas, lists, opening, outline_entries, watcher
from .debug_model import use_name
from .editor_state import EditorState, opened

MOST_WATCHED = 12
Items = list[tuple[str, str, str]]


@dataclass
class MenuItems:
    """Blender keeps no reference to an enumeration's items, so they are kept here."""

    programs: Items = field(default_factory=list)
    uses: Items = field(default_factory=list)
    use_ids: list[UseId] = field(default_factory=list)


_menus = file_state.part(MenuItems)


def scene_of(context: Context) -> Scene:
    assert context.scene
    return context.scene


def reveal(
    operator: Operator, context: Context, shown: EditorState | None, tab: str = ""
) -> Status:
    """Show an opened program beside the viewport, or say why it could not be opened."""
    if shown is None:
        return refuse(operator, opened.refusal)
    if not views.editors() and not bpy.app.background:
        areas.split_for_editor(context)
        shown.is_framed = False
        is_debugging = shown.is_asset or shown.focus or viewport.state.play
        tab = tab or (areas.DEBUG_TAB if is_debugging else areas.AUTHORING_TAB)
    watcher.state.wanted_tab = areas.DEBUG_TAB if shown.viewer else tab
    debugging.sync()
    watcher.present(context)
    watcher.wake()
    return {"FINISHED"}


def open_for_active(context: Context, only_behaviours: bool = False) -> EditorState | None:
    """Open the active object's behaviour, or else its asset, or else whatever the scene has."""
    scene, active = scene_of(context), active_object(context)
    assets = [stored for each in listed_sources(scene) if (stored := each.stored)]
    if only_behaviours or not assets or (active and active_behaviour(active)):
        return opening.open_behaviour(scene, active)
    holding = (e for e in assets if active and e.collection.all_objects.get(active.name) == active)
    using = (each for each in assets if active and any(b.id == active for b in each.blocks))
    chosen = next(holding, None) or next(using, assets[0])
    return opening.open_program(scene, chosen.collection.session_uid)


class OpenEditor(Operator):
    """Show the nodes beside the viewport, to edit them, watch them run and stop them"""

    bl_idname, bl_label = "flowgraph.open_editor", "Open Editor"

    behaviours: BoolProperty(
        description="Show a behaviour, even in a scene with an imported graph",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def execute(self, context: Context) -> Status:
        if opened.current:
            opened.current.forget_model()
        return reveal(self, context, open_for_active(context, self.behaviours))


class ChooseAsset(Operator):
    """Show the graph of another asset, or the scene's behaviours"""

    bl_idname, bl_label = "flowgraph.choose_asset", "Graph"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def _items(self, context: Context) -> Items:
        sources = enumerate(listed_sources(scene_of(context)))
        own = [(str(i), each.name, "Show its graph") for i, each in sources if each.stored]
        _menus.programs = [
            ("BEHAVIOURS", "Behaviours", "Show those of the scene and its objects"),
            *own,
        ]
        return _menus.programs

    asset: EnumProperty(name="Graph", description="Whose nodes to show", items=_items)

    def execute(self, context: Context) -> Status:
        if self.asset == "BEHAVIOURS":
            return reveal(self, context, open_for_active(context, only_behaviours=True))
        source = listed_sources(scene := scene_of(context))[int(self.asset)]
        return reveal(self, context, opening.open_program(scene, source.uid, source.instance))


class ShowNode(Operator):
    """Show this node in the editor"""

    bl_idname, bl_label = "flowgraph.show_node", "Show Node"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    asset: IntProperty(
        description="The program's uid; by default the open one", options={"SKIP_SAVE"}
    )
    node: IntProperty(description="An index in the program's graph", min=0)
    location: StringProperty(
        description="Instead of an index, the location of a behaviour's diagnostic",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        shown = opened.current
        model = shown.model if shown and shown.uid == properties.asset else None
        if model and not properties.location and properties.node < len(model.graph.nodes):
            return printable(f"Go to {model.names.mention(properties.node)}")
        return str(cls.__doc__)

    def execute(self, context: Context) -> Status:
        scene, uid = scene_of(context), self.asset or (opened.current and opened.current.uid)
        shown = opening.open_program(scene, uid) if uid else open_for_active(context)
        if shown is None:
            return refuse(self, opened.refusal)
        if not self.location:
            address = shown.address_for(self.node, scene)
        elif (model := shown.build_model(scene)) and isinstance(model.sources, CompiledMap):
            address = model.sources.address_at(self.location)
        else:
            address = None
        if address is None:
            return {"CANCELLED"}
        shown.show(address, scene)
        return reveal(self, context, shown)


class FindObject(Operator):
    """List the nodes that touch the active object, and watch who writes its properties"""

    bl_idname, bl_label = "flowgraph.find_object", "Nodes of Object"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select an object. During Play, Shift-click it")
        return active_object(context) is not None

    def execute(self, context: Context) -> Status:
        scene, active = scene_of(context), active_object(context)
        assert active
        if opened.current:
            opened.current.forget_model()
        shown = open_for_active(context)
        model = shown.build_model(scene) if shown else None
        if (
            shown
            and shown.is_asset
            and not (model and pointers_for(active, model.program.scene_map))
        ):
            shown = opening.open_behaviour(scene, active)
            model = shown.build_model(scene)
        if shown is None or model is None:
            return refuse(self, opened.refusal or "The scene has no graph that can play")
        own = pointers_for(active, model.program.scene_map)
        # Its ancestors move it, hide it and hear its clicks.
        nodes = (int(each.rpartition("/")[2]) for each in own if each.startswith(f"{NODES}/"))
        above = {f"{NODES}/{up}" for node in nodes for up in model.scene.ancestry(node)}
        touching = search.touching(model.graph, model.scene, own, shown.read, above)
        lists.fill(shown)
        lists.lists().search = ""
        lists.list_entries(outline_entries.of_nodes(shown, model, touching), f"touch {active.name}")
        slots = sorted(changed_slots(model.graph, model.scene))
        changing = (model.scene.pointers[slot] for slot in slots)
        lists.watch(model, [each for each in changing if owner_of(each) in own][:MOST_WATCHED])
        lists.lists().entry = 0
        return reveal(self, context, shown, areas.DEBUG_TAB)


class EditorOperator(Operator):
    """The base of the operators that act on what the editor has open."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        space = context.space_data
        is_elsewhere = space and space.type == "NODE_EDITOR" and not views.is_editor(space)
        return opened.current is not None and not is_elsewhere

    def invoke(self, context: Context, event: Event) -> Status:
        if context.region and context.region.type == "WINDOW":  # Panels are about the main editor.
            watcher.turn_to_area(context)
        return self.execute(context)

    def execute(self, context: Context) -> Status:
        raise NotImplementedError

    @property
    def shown(self) -> EditorState:
        assert opened.current
        return opened.current


class ChooseUse(EditorOperator):
    """Choose the object whose use of this behaviour is watched"""

    bl_idname, bl_label, bl_property = "flowgraph.choose_use", "Debug For", "use"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def _items(self, context: Context) -> Items:
        shown = opened.current
        uses = shown.uses(scene_of(context)) if shown and shown.tree else []
        own = [each for each in uses if shown and shown.tree and each.tree.id == shown.tree.id]
        _menus.use_ids = [*map(UseId.of, own)]
        _menus.uses = [(str(i), use_name(each), "") for i, each in enumerate(_menus.use_ids)]
        return _menus.uses

    use: EnumProperty(name="Object", description="Whose use to watch", items=_items)

    def invoke(self, context: Context, _event: Event) -> Status:
        given(context.window_manager).invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Status:
        if not self.use:
            return {"CANCELLED"}
        self.shown.use = _menus.use_ids[int(self.use)]
        watcher.present(context)
        return {"FINISHED"}


class SelectObjects(EditorOperator):
    """Select the objects that the active node acts on"""

    bl_idname, bl_label = "flowgraph.select_objects", "Select Object"
    bl_options = {"UNDO", "INTERNAL"}  # noqa: RUF012

    def execute(self, context: Context) -> Status:
        shown, node = self.shown, areas.active_node(self.shown)
        model = shown.build_model(scene_of(context))
        if model is None or node is None:
            return {"CANCELLED"}
        pointers = model.pointers_of(shown.address(node.name), shown.read)
        owners = [owner for each in pointers for owner in search.acted_on(model.scene, each)]
        status: Status = select(
            self, context, objects_for(owners, model.program.scene_map, scene_of(context))
        )
        return status


class TurnPage(EditorOperator):
    """Show another part of this page"""

    bl_idname, bl_label = "flowgraph.turn_page", "Turn Page"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    by: IntProperty(default=1)

    def execute(self, context: Context) -> Status:
        if (viewer := self.shown.viewer) is None:
            return {"CANCELLED"}
        self.shown.turn_to(viewer.page._replace(part=viewer.page.part + self.by))
        return {"FINISHED"}


class ListHandlers(EditorOperator):
    """Go back to the list of handlers"""

    bl_idname, bl_label = "flowgraph.list_handlers", "List Handlers"
    bl_options = {"INTERNAL"}  # noqa: RUF012

    def execute(self, context: Context) -> Status:
        lists.lists().search = ""
        return {"FINISHED"}


CLASSES = (
    OpenEditor,
    ChooseAsset,
    ChooseUse,
    ShowNode,
    FindObject,
    SelectObjects,
    TurnPage,
    ListHandlers,
)
