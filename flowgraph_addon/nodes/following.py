"""Chooses the tree that a node editor shows, as the active object changes."""

from dataclasses import dataclass, field

from bpy.types import ID, Context, NodeTree, SpaceNodeEditor

from .. import file_state
from .behaviours import Holder, active_behaviour
from .tree_data import TREE_TYPE
from .typed_api import active_object, given


@dataclass
class FollowedBehaviours:
    by_space: dict[int, tuple[int, int] | None] = field(default_factory=dict)
    """By an editor's address, the session_uids of the object and the tree that it last saw."""


_followed = file_state.part(FollowedBehaviours)


def _active_tree(holder: Holder | None) -> NodeTree | None:
    behaviour = active_behaviour(holder) if holder else None
    return behaviour.tree if behaviour else None


def _summary(context: Context) -> tuple[int, int] | None:
    active = active_object(context)
    tree = _active_tree(active)
    return (active.session_uid, tree.session_uid) if active and tree else None


def tree_for(context: Context) -> tuple[NodeTree | None, ID | None, ID | None]:
    """Return the tree for an editor that is not pinned, and what owns it, as Blender asks.

    It turns to the active behaviour when that changes, and otherwise keeps what it has. So a tree
    can be chosen in the header, and stays while its targets are selected.
    """
    space, active = context.space_data, active_object(context)
    if not isinstance(space, SpaceNodeEditor):
        return _active_tree(active), None, None
    shown = space.node_tree if space.node_tree and space.node_tree.bl_idname == TREE_TYPE else None
    now = _summary(context)
    before = _followed.by_space.get(space.as_pointer(), now)
    _followed.by_space[space.as_pointer()] = now
    if shown is None or (now and now != before):
        shown = _active_tree(active) or _active_tree(context.scene)
    return shown, None, None


def show_tree(context: Context, tree: NodeTree | None) -> None:
    """Turn each behaviour editor that is not pinned to a tree."""
    for window in given(context.window_manager).windows:
        for area in window.screen.areas:
            space = area.spaces.active
            if isinstance(space, SpaceNodeEditor) and space.tree_type == TREE_TYPE:
                _followed.by_space[space.as_pointer()] = _summary(context)
                if tree is not None and not space.pin and space.node_tree != tree:
                    space.node_tree = tree
                area.tag_redraw()
