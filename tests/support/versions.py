"""Other files with the same graph, and the commands that compare them."""

import json
from copy import deepcopy
from random import Random

from flowgraph_core.cli import main
from flowgraph_core.diff import compare, open_version
from support.graphs import graph_of


def saved(root, path):
    path.write_text(json.dumps(root if isinstance(root, dict) else root.json()))
    return path


def shown(path, capsys):
    assert main(["show", str(path)]) == 0
    return capsys.readouterr().out


def compared(old, new, **options):
    return compare(open_version(old), open_version(new), **options)


def reordered(root, seed, keeps_handlers=True):
    """The same graph with its nodes in another valid order, and its variables reversed."""
    root = deepcopy(root)
    graph, random = graph_of(root), Random(seed)
    nodes, variables = graph["nodes"], graph.get("variables", [])
    before = [{v["node"] for v in n.get("values", {}).values() if "node" in v} for n in nodes]
    for index, node in enumerate(nodes):
        for flow in node.get("flows", {}).values():
            before[flow["node"]].add(index)
    ops = [graph["declarations"][node["declaration"]]["op"] for node in nodes]
    handlers = [i for i, op in enumerate(ops) if op.startswith(("event/on", "event/receive"))]
    for first, second in zip(handlers, handlers[1:] if keeps_handlers else (), strict=False):
        before[second].add(first)
    places = {}
    while ready := [i for i, own in enumerate(before) if i not in places and own <= places.keys()]:
        for index in random.sample(ready, (len(ready) + 1) // 2):
            places[index] = len(places)
    for node in nodes:
        for link in (*node.get("values", {}).values(), *node.get("flows", {}).values()):
            if "node" in link:
                link["node"] = places[link["node"]]
        for name, setting in node.get("configuration", {}).items():
            if name in ("variable", "variables"):
                setting["value"] = [len(variables) - 1 - each for each in setting["value"]]
            if name == "variables":
                values = node["values"].items()
                node["values"] = {str(len(variables) - 1 - int(k)): v for k, v in values}
    graph["nodes"] = [nodes[index] for index in places]
    variables.reverse()
    return root
