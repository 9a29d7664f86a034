"""The menus of the Behaviours list, and its entries in Blender's own menus and headers."""

from itertools import groupby

from bpy.types import Context, Header, Menu, SpaceNodeEditor

from ...core.authoring.model import FLOW
from ...core.diagnostics import printable
from ..nodes.behaviours import behaviours_of, holders
from ..nodes.reading import ORIGIN
from ..nodes.sockets import interface_sockets
from ..nodes.tree_data import TREE_TYPE, TreeData, all_trees
from ..nodes.typed_api import Icon, active_object, button, given
from .behaviour_list import CopyBehaviour, MoveBehaviour, NewBehaviour, UseAsset, UseTree
from .ready_made import LIBRARY, AddBehaviour


def _stands_alone(tree: TreeData) -> bool:
    """Whether a tree makes sense as a behaviour. One with outputs or an input flow is a group."""
    has_flow = any(each.value_type == FLOW for each in interface_sockets(tree, "INPUT"))
    return not (has_flow or interface_sockets(tree, "OUTPUT") or tree.name.startswith("."))


class AddBehaviourMenu(Menu):
    """Add a new, a ready-made or an existing behaviour"""

    bl_idname, bl_label = "FLOWGRAPH_MT_add_behaviour", "Add Behaviour"

    def draw(self, context: Context | None) -> None:
        layout, active = given(self.layout), active_object(given(context))
        layout.operator(NewBehaviour.bl_idname, text="New", icon="ADD")
        if getattr(context, "flowgraph_holder", active) == active:
            for _, entries in groupby(LIBRARY.items(), lambda each: each[1].trigger):
                layout.separator()
                for kind, entry in entries:
                    button(layout, AddBehaviour.bl_idname, text=entry.label, kind=kind)
        layout.separator()
        for tree in filter(_stands_alone, all_trees()):
            icon: Icon = "ASSET_MANAGER" if tree.asset_data else "NODETREE"
            text = printable(tree.name)
            button(layout, UseTree.bl_idname, text=text, icon=icon, tree=tree.name_full)


class BehaviourMenu(Menu):
    """More to do with this behaviour"""

    bl_idname, bl_label = "FLOWGRAPH_MT_behaviour", "Behaviour"

    def draw(self, context: Context | None) -> None:
        layout, behaviour = self.layout, getattr(context, "flowgraph_behaviour", None)
        if layout is None or behaviour is None:
            return
        position = list(behaviours_of(behaviour.id_data)).index(behaviour)
        button(
            layout,
            CopyBehaviour.bl_idname,
            text="Copy to Selected",
            icon="DUPLICATE",
            position=position,
        )
        layout.separator()
        arrows: dict[str, Icon] = {"UP": "TRIA_UP", "DOWN": "TRIA_DOWN"}
        for direction, icon in arrows.items():
            text = f"Move {direction.title()}"
            button(
                layout,
                MoveBehaviour.bl_idname,
                text=text,
                icon=icon,
                position=position,
                direction=direction,
            )


def draw_object_menu(menu: Menu, _context: Context) -> None:
    assert menu.layout is not None
    menu.layout.separator()
    menu.layout.menu(AddBehaviourMenu.bl_idname, icon="NODETREE")


def draw_link_menu(menu: Menu, _context: Context) -> None:
    assert menu.layout is not None
    menu.layout.operator(CopyBehaviour.bl_idname)


def draw_asset_menu(menu: Menu, context: Context) -> None:
    asset = getattr(context, "asset", None)
    if menu.layout and asset and asset.id_type == "NODETREE":
        menu.layout.separator()
        menu.layout.operator(UseAsset.bl_idname, icon="NODETREE")


def draw_editor_header(header: Header, context: Context) -> None:
    """Show the way into a group, and offer to put a tree that nothing uses on the active object."""
    space, active = context.space_data, active_object(context)
    if not (isinstance(space, SpaceNodeEditor) and space.tree_type == TREE_TYPE):
        return
    tree = space.node_tree
    if header.layout and len(space.path) > 1:
        names = " ▸ ".join(each.node_tree.name for each in space.path if each.node_tree)
        header.layout.label(text=printable(names), icon="NODETREE", translate=False)
    if header.layout and active and isinstance(tree, TreeData) and _is_unused(tree):
        text = printable(f"Add to {active.name}")
        button(header.layout, UseTree.bl_idname, text=text, icon="ADD", tree=tree.name_full)


def _is_unused(tree: TreeData) -> bool:
    if tree.users > 1 + tree.use_fake_user or any(
        each.get(ORIGIN) is not None for each in tree.nodes
    ):
        return False
    return not any(each.tree == tree for holder in holders() for each in behaviours_of(holder))


CLASSES = (AddBehaviourMenu, BehaviourMenu)
