"""Gives objects ready-made behaviours, and random trees with groups."""

import sys
from dataclasses import replace
from importlib import import_module
from unittest.mock import patch

import bpy
from support.fidelity.building import behave, select
from support.inside import EXTENSION, module

CORE = f"{EXTENSION}.core"
check_tree = import_module(f"{CORE}.authoring.compiler").check_tree
# The core's random trees import from the package flowgraph_core. In Blender that has only the API.
_core = {name: each for name, each in sys.modules.items() if name.startswith(CORE)}
with patch.dict(sys.modules, {n.replace(CORE, "flowgraph_core"): m for n, m in _core.items()}):
    from support.random_trees import grouped, random_tree

surfaces_of = module("library.surfaces").surfaces_of
action_users = module("bindings.fcurves").action_users
KINDS = [each for each in module("library.ready_made").LIBRARY if each != "SWITCH_VARIANT"]


def has_action(each):
    holders = (each, getattr(each.data, "shape_keys", None))
    return any(one and any(action_users(one)) for one in holders)


def _has_surface(each):
    return any(surfaces_of(each))


def add_behaviour(random, objects, materials, notes):
    """Give one of some objects a behaviour, if they are fit for the kind that is drawn."""
    kind = random.choice([*KINDS, *["PLAY", "SWITCH_MATERIAL"] * 2, *["tree"] * 6])
    owners = [each for each in objects if _has_surface(each)]
    if not owners:
        return
    owner = random.choice(owners)
    others = [each for each in objects if each != owner]
    if kind == "tree":
        known = set(bpy.data.node_groups)
        tree = module("nodes.writing").make_tree(_tree(random, others, materials))
        for each in set(bpy.data.node_groups) - known:  # As the editor does with each new link.
            module("nodes.type_following").follow_links(each)
        sharer = random.choice([None, None, bpy.context.scene, *others[:2]])
        for each in filter(None, [owner, sharer]):
            module("library.surfaces").prepare_for(each, tree)
            module("nodes.behaviours").add_behaviour(each, tree)
            notes.append(f"{each.name} has the tree {tree.name}")
        return
    if kind == "PUSH":
        if owner.type != "MESH" or owner.find_armature():
            return
        select(owner)
        bpy.ops.rigidbody.object_add()
        owner.rigid_body.collision_shape = random.choice(["CONVEX_HULL", "BOX", "SPHERE"])
    animated = [each for each in objects if has_action(each)]
    fitting = {
        **dict.fromkeys(("PLAY", "SWING", "PLAY_ON_START", "LOOP", "NEAR_PLAY"), animated),
        **dict.fromkeys(("TOGGLE", "HIDE", "NEAR_SHOW", "SET_COLOUR"), objects),
        **dict.fromkeys(("MOVE_TO", "SHOW_ONE", "EXPLODE"), others),
        "SWITCH_MATERIAL": [e for e in others if _has_surface(e) and owner.active_material],
    }.get(kind, [owner])
    count = 2 if kind in ("SHOW_ONE", "EXPLODE") else 1
    if len(fitting) >= count:
        target, *more = random.sample(fitting, count)
        behave(kind, owner, target, *more)
        notes.append(f"{owner.name} has {kind} for {[each.name for each in (target, *more)]}")
        if kind == "TOGGLE" and target == owner and not owner.children:
            owner.hide_render = True
            notes.append(f"{owner.name} starts hidden")


def _tree(random, others, materials):
    """Return a tree without faults, in which nothing depends on chance."""
    while True:
        tree = random_tree(random, random.randint(5, 12), others, materials)
        if any(map(_is_unrepeatable, tree.nodes)) or check_tree(_without_targets(tree)):
            continue
        for number in range(random.randint(0, 2)):
            names = [each.name for each in tree.nodes if each.kind != "groupInput"]
            tree = grouped(tree, set(random.sample(names, min(3, len(names)))), -1 - number)
        return tree


def _is_unrepeatable(node):
    words = [node.kind, *(key for key, value in node.settings.items() if value is True)]
    return any("random" in word.lower() for word in words)


def _without_targets(tree):
    def constants(node):
        return {key: each for key, each in node.inputs.items() if not hasattr(each, "id_data")}

    return replace(tree, nodes=[replace(each, inputs=constants(each)) for each in tree.nodes])
