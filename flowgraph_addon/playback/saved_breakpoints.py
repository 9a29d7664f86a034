"""`scene.flowgraph_breakpoints`: the breakpoints as a .blend keeps them, by what the user sees."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import ID, Context, Node, Scene

from ...core.debug.source_map import NodeAddress, SourceMap, UseId
from .. import file_state
from ..compiling.program import Program
from .property_addresses import PropertyAddress

FORMAT = 1


@dataclass
class SeenNodes:
    """How to tell a renamed node, which Blender does not report. Keys are (tree id, name)."""

    addresses: dict[tuple[int, str], tuple[int, str]] = field(default_factory=dict)
    """Where in memory each node with a breakpoint was at the last look, and its type."""
    new_names: dict[tuple[int, str], str] = field(default_factory=dict)
    """The renamings so far. Their undo steps were made before the breakpoints followed."""


_seen = file_state.part(SeenNodes)


def _changed(_point: "SavedBreakpoint", context: Context) -> None:
    context.window_manager.flowgraph.sync()  # type: ignore[union-attr]


class SavedBreakpoint(bpy.types.PropertyGroup):
    """A breakpoint at a node, on a variable, or on a property. One of the three is named."""

    collection: PointerProperty(type=bpy.types.Collection)
    """The imported asset that it is in; None for the scene's behaviours."""
    graph: IntProperty()
    tree: PointerProperty(type=bpy.types.NodeTree)
    """The tree that has the node. Without one, the node's name is its index in the graph."""
    node: StringProperty()
    variable: StringProperty()
    use: StringProperty()
    """With `owner`, the use of a behaviour whose variable it is."""
    pointer: StringProperty()
    block: PointerProperty(type=ID)
    part: StringProperty()
    """With `block`, what the pointer's index stands for, where the next Play may give another."""
    owner: PointerProperty(
        type=bpy.types.Object,
        name="Only For",
        description="Stop only in this object's use of the behaviour",
        update=_changed,
    )
    enabled: BoolProperty(name="Enabled", description="Stop here", default=True, update=_changed)
    condition: StringProperty(
        name="If",
        description="Stop only while this holds, as in: value.x > 2 and not locked. "
        "A name is a socket of the node or a variable",
        update=_changed,
    )
    hits: IntProperty(
        name="From Hit",
        description="Let the node's earlier activations by",
        default=1,
        min=1,
        update=_changed,
    )

    @property
    def use_id(self) -> UseId:
        return UseId(self.owner.session_uid if self.owner else 0, self.use)

    def addresses(self, sources: SourceMap) -> list[NodeAddress]:
        """Return each place at which a graph has its node."""
        found = sources.addresses_in(self.tree.session_uid if self.tree else 0, self.node)
        return [each for each in found if not self.owner or each.use.owner == self.use_id.owner]

    def watched(self, program: Program, sources: SourceMap) -> list[int | str]:
        """Return the variable's index, or the property's pointers, as far as a program has them."""
        if self.variable:
            index = sources.variables_of(self.use_id._replace(instance=program.instance)).get(
                self.variable
            )
            return [] if index is None else [index]
        address = PropertyAddress(
            self.pointer, self.block.session_uid if self.block else 0, self.part
        )
        stored = program.model.stored
        return [each for each in address.pointers_in(program.scene_map) if each in stored]


class SavedBreakpoints(bpy.types.PropertyGroup):
    format: IntProperty(description="The version of the stored data")
    entries: CollectionProperty(type=SavedBreakpoint)


def saved_in(scene: Scene) -> SavedBreakpoints:
    return scene.flowgraph_breakpoints  # type: ignore[attr-defined, no-any-return]


def breakpoints_in(scene: Scene, uid: int, graph: int) -> Iterator[tuple[int, SavedBreakpoint]]:
    """Yield the breakpoints of a program, with their positions."""
    for position, each in _entries(scene):
        if ((each.collection or scene).session_uid, each.graph) == (uid, graph):
            yield position, each


def _entries(scene: Scene) -> Iterator[tuple[int, SavedBreakpoint]]:
    """Yield a scene's breakpoints, with their positions. A newer format has none."""
    if scene.is_property_set("flowgraph_breakpoints") and saved_in(scene).format <= FORMAT:
        yield from enumerate(saved_in(scene).entries)


def add_breakpoint(scene: Scene, **where: object) -> None:
    """Add a breakpoint with some properties. Raises ValueError if a newer Flowgraph saved any."""
    saved = saved_in(scene)
    if saved.format > FORMAT:
        raise ValueError("A newer Flowgraph saved this scene's breakpoints")
    saved.format, made = FORMAT, saved.entries.add()
    for name, value in where.items():
        setattr(made, name, value)


def follow_renaming(scene: Scene) -> bool:
    """Give each breakpoint whose node has been renamed the new name. Says whether there was one."""
    before, _seen.addresses, is_changed = _seen.addresses, {}, False
    for _, saved in _positions(scene):
        nodes, key = saved.tree.nodes, (saved.tree.session_uid, saved.node)
        if saved.node not in nodes:
            same = (e.name for e in nodes if (e.as_pointer(), e.bl_idname) == before.get(key))
            if (name := next(same, _seen.new_names.get(key, ""))) in nodes:
                saved.node = _seen.new_names[key] = name
                is_changed = True
        if node := nodes.get(saved.node):
            _seen.addresses[key[0], node.name] = node.as_pointer(), node.bl_idname
    return is_changed


def follow_copies(copies: Mapping[Node, Node], keeps_originals: bool) -> None:
    """Give the copies of some nodes their breakpoints, in every scene."""
    for scene in (each for each in bpy.data.scenes if each.is_editable):
        own = [(at, saved.tree.nodes.get(saved.node)) for at, saved in _positions(scene)]
        for position, node in own:
            if node in copies:
                entries = saved_in(scene).entries
                saved = entries[position]
                if keeps_originals:
                    kept = {name: getattr(saved, name) for name in SavedBreakpoint.__annotations__}
                    add_breakpoint(scene, **kept)
                    saved = entries[len(entries) - 1]
                saved.tree, saved.node = copies[node].id_data, copies[node].name


def _positions(scene: Scene) -> list[tuple[int, SavedBreakpoint]]:
    """Return a scene's breakpoints at the nodes of trees, with their positions."""
    return [(at, each) for at, each in _entries(scene) if each.tree and each.node]


CLASSES = (SavedBreakpoint, SavedBreakpoints)
