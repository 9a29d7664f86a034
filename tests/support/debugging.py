"""Works the editor from inside Blender, without a window."""

import bpy
from support.inside import module


def shown():
    return module("editor.editor_state").opened.current


def look():
    """Do what the editor's timer does, and return the tree whose nodes are shown."""
    module("editor.watcher").update(bpy.context)
    return module("editor.areas").trees_for(shown())[-1]


def marks():
    """How the run marks the shown nodes, by name."""
    return module("editor.marks").marked(look()).by_name


def status(node):
    return marks()[node.name].status.name


def lists():
    look()
    return bpy.context.window_manager.flowgraph_lists


def listed():
    return [each.name for each in lists().entries]


def socket_text(node, socket):
    """The live value that is drawn beside a socket."""
    look()
    return module("nodes.overlay").state.current.socket_value(bpy.context, node, socket)


def breakpoints():
    return bpy.context.scene.flowgraph_breakpoints.entries


def break_at(node):
    """Press F9 on a node of the shown tree."""
    assert look() == node.id_data
    node.id_data.nodes.active = node
    assert bpy.ops.flowgraph.toggle_breakpoint() == {"FINISHED"}


def attach():
    """Debug Play as an open editor would."""
    bpy.context.window_manager.flowgraph.attach = True
    assert bpy.ops.flowgraph.open_editor() == {"FINISHED"}


def reset_settings():
    for name in ("attach", "on_nan", "on_err", "profile", "verbose"):
        bpy.context.window_manager.flowgraph.property_unset(name)
