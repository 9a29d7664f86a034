"""Cases for behaviour trees: the texts in their nodes, and writing them as a graph's JSON."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import flowgraph_core as fg
from flowgraph_core.authoring.compiler import check_tree, compile_behaviours
from flowgraph_core.authoring.from_graph import read_imported, tree_from_graph
from flowgraph_core.authoring.library import definitions
from flowgraph_core.authoring.model import SettingValue, Tree, TreeNode, Use
from flowgraph_core.authoring.scene_index import AnyScene
from flowgraph_core.formats import open_asset, read
from flowgraph_core.formats.gltf.document import EXTENSION
from flowgraph_core.view.names import Names

from .damage import FLOATS, INTEGERS, TEXTS, damaged, spliced, words
from .graphs import gltf_graph
from .using import saved, use_json

PIECES = [*TEXTS, *'[]{}:,/"', "a: int", "[1]", '{"a": 1}', '{"flows": 1}', "NaN", "[[1]]", "{}"]


def fuzz_trees(r: Random, folder: Path) -> None:
    """Turn a graph into a tree, type into its fields, and compile, export and play it."""
    root = gltf_graph(r).json()
    if r.random() < 0.3:
        damaged(r, root["extensions"], "formats/gltf/**/*.py")
    try:
        document = open_asset(saved(root, folder / "source.json"))
        asset = read(document)
        asset.graph()
    except fg.FlowgraphError:
        return
    source = read_imported(document.json, asset, asset.default_graph)
    tree = tree_from_graph(source, "Graph", Names(source.graph, asset.scene), lambda _: None, ())
    tree = _edited(r, tree)
    check_tree(tree)
    compiled = compile_behaviours([Use(tree)], AnyScene())
    if not compiled.errors:
        with suppress(fg.FlowgraphError):
            root["extensions"] = {EXTENSION: {"graphs": [compiled.to_json(asset.scene)]}}
            use_json(r, json.loads(json.dumps(root)), folder)


def _edited(r: Random, tree: Tree) -> Tree:
    """Return a tree in which some settings have other values of the same type, as a field has."""
    nodes = [replace(each, group=each.group and _edited(r, each.group)) for each in tree.nodes]
    for _ in range(r.choice([0, 1, 1, 2])):
        place = r.randrange(len(nodes))
        kind = nodes[place].kind if r.random() < 0.7 else r.choice(sorted(definitions()))
        if kind in definitions():
            nodes[place] = _with_a_new_setting(r, replace(nodes[place], kind=kind))
    return replace(tree, nodes=nodes)


def _with_a_new_setting(r: Random, node: TreeNode) -> TreeNode:
    known = definitions()[node.kind].settings
    settings = {key: node.settings.get(key, each.default) for key, each in known.items()}
    for key in r.sample(sorted(known), min(len(known), 2)):
        if known[key].choices:
            settings[key] = r.choice(known[key].choices).key
        elif isinstance(old := settings[key], bool | int | float | str):
            settings[key] = _typed(r, old)
    return replace(node, settings=settings)


def _typed(r: Random, old: SettingValue) -> SettingValue:
    if isinstance(old, str):
        return "".join(spliced(r, [*old], [*PIECES, *PIECES, *words("authoring/standard*.py")]))
    if isinstance(old, bool):
        return not old
    return r.choice(INTEGERS) if isinstance(old, int) else r.choice(FLOATS)
