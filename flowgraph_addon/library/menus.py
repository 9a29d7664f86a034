"""The Add menu of the behaviour editor, which is also its search."""

import bpy
from bpy.types import Context, Menu, UILayout

from ...core.authoring.definition import Category, NodeDefinition
from ...core.authoring.model import GROUP, GROUP_INPUT, GROUP_OUTPUT
from ...core.diagnostics import printable
from ..nodes.links import FRAME, REROUTE
from ..nodes.node_classes import CATEGORY_STYLES
from ..nodes.tree_data import VARIABLE, all_trees, declared_around
from ..nodes.typed_api import button
from .adding import AddNode, offer
from .catalogue import MenuEntry, offered, operations_of
from .tree_operator import edited_tree, shown_tree

STANDARD_WEIGHT = -2
"""Puts standard operations below the artist's nodes among the results of a search."""


def _is_search(context: Context) -> bool:
    return bool(getattr(context, "is_menu_search", False))


def _draw_for_search(layout: UILayout, definition: NodeDefinition) -> None:
    entry = MenuEntry(definition, definition.title)
    # Blender greys out what comes before the arrow, and ranks a match there below one after it.
    for text in [f"{line} ▸ {entry.label}" for line in entry.synonyms] or [entry.label]:
        offer(layout, entry, text)
    # So a word that is in the title of a standard operation has to come after it too.
    taken = " ".join(each.title for each in offered() if each.is_standard).lower().split()
    if words := [each for each in definition.synonyms if each in taken]:
        offer(layout, entry, f"{entry.label}  ·  {', '.join(words)}", -1)
    for each in operations_of(definition):
        offer(layout, each, each.label, -1)


class AddMenu(Menu):
    """The base of the submenus of Add."""

    def draw(self, context: Context | None) -> None:
        assert self.layout is not None
        self.layout.operator_context = "INVOKE_REGION_WIN"
        if context and shown_tree(context):
            self.draw_items(self.layout, context)

    def draw_items(self, layout: UILayout, context: Context) -> None:
        raise NotImplementedError


class CategoryMenu(AddMenu):
    category: Category

    def draw_items(self, layout: UILayout, context: Context) -> None:
        own = [e for e in offered() if e.category == self.category and not e.is_standard]
        for each in own:
            if _is_search(context):
                _draw_for_search(layout, each)
            else:
                offer(layout, MenuEntry(each, each.title), each.title)
        if self.category == Category.VARIABLE:
            self._draw_variables(layout, context, own)

    def _draw_variables(
        self, layout: UILayout, context: Context, own: list[NodeDefinition]
    ) -> None:
        for name in declared_around(edited_tree(context), VARIABLE):
            layout.separator()
            for each in own:
                for key in (key for key, s in each.settings.items() if s.names == VARIABLE):
                    label = each.title.replace("Variable", printable(name))
                    offer(layout, MenuEntry(each, label, {key: name}), label)


class StandardCategoryMenu(AddMenu):
    category: Category

    def draw_items(self, layout: UILayout, context: Context) -> None:
        own = [each for each in offered() if each.category == self.category and each.is_standard]
        for each in sorted(own, key=lambda each: each.title):
            text = f"{each.id} ▸ {each.title}" if _is_search(context) else each.title
            offer(layout, MenuEntry(each, each.title), text, STANDARD_WEIGHT)


class StandardMenu(AddMenu):
    """The operations of KHR_interactivity, in glTF's axes, and those of other add-ons"""

    bl_idname, bl_label = "FLOWGRAPH_MT_add_standard", "Standard"

    def draw_items(self, layout: UILayout, context: Context) -> None:
        for category in Category:
            layout.menu(_menu_name("standard", category), icon=CATEGORY_STYLES[category].icon)


class KeywordMenu(AddMenu):
    """Every node with its other names, which the search finds here"""

    bl_idname, bl_label = "FLOWGRAPH_MT_add_by_keyword", "Index"

    def draw_items(self, layout: UILayout, context: Context) -> None:
        for each in sorted(offered(), key=lambda each: each.title):
            entry = MenuEntry(each, each.title)
            for line in () if each.is_standard else entry.synonyms:
                offer(layout, entry, f"{entry.label}  ·  {line}", -1)
            for operation in operations_of(each):
                offer(layout, operation, operation.label, -1)


class GroupMenu(AddMenu):
    """Node groups, and the nodes for this tree's own inputs and outputs"""

    bl_idname, bl_label = "FLOWGRAPH_MT_add_group", "Group"

    def draw_items(self, layout: UILayout, context: Context) -> None:
        button(layout, AddNode.bl_idname, text="Group Input", kind=GROUP_INPUT)
        button(layout, AddNode.bl_idname, text="Group Output", kind=GROUP_OUTPUT)
        layout.separator()
        for tree in all_trees():
            if tree != shown_tree(context) and not tree.name.startswith("."):
                button(
                    layout,
                    AddNode.bl_idname,
                    text=printable(tree.name),
                    kind=GROUP,
                    group=str(tree.session_uid),
                )


class LayoutMenu(AddMenu):
    """Frames and reroutes, which change nothing in what a tree does"""

    bl_idname, bl_label = "FLOWGRAPH_MT_add_layout", "Layout"

    def draw_items(self, layout: UILayout, context: Context) -> None:
        for idname, text in ((FRAME, "Frame"), (REROUTE, "Reroute")):
            button(layout, "node.add_node", text=text, type=idname, use_transform=True)


def _menu_name(kind: str, category: Category) -> str:
    return f"FLOWGRAPH_MT_add_{kind}_{category.name.lower()}"


def _menu_class(base: type, kind: str, category: Category) -> type:
    name = _menu_name(kind, category)
    members = {"bl_idname": name, "bl_label": category.value, "category": category}
    return type(name, (base,), {**members, "bl_description": f"Nodes of the kind {category.value}"})


def draw_add_menu(menu: Menu, context: Context) -> None:
    """Fill the node editor's Add menu."""
    if (layout := menu.layout) is None or shown_tree(context) is None:
        return
    for category in Category:
        layout.menu(_menu_name("artist", category), icon=CATEGORY_STYLES[category].icon)
    layout.separator()
    layout.menu(GroupMenu.bl_idname, icon="NODETREE")
    layout.menu(LayoutMenu.bl_idname, icon="BLANK1")
    layout.separator()
    layout.menu(StandardMenu.bl_idname, icon="BLANK1")
    # An older Blender does not tell a menu that it is being searched, and finds only what shows.
    if bpy.app.version < (4, 5):
        layout.menu(KeywordMenu.bl_idname, icon="BLANK1")


CLASSES = (
    *(_menu_class(CategoryMenu, "artist", each) for each in Category),
    *(_menu_class(StandardCategoryMenu, "standard", each) for each in Category),
    StandardMenu,
    KeywordMenu,
    GroupMenu,
    LayoutMenu,
)
