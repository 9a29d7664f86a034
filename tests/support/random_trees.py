"""Random behaviour trees, and putting some of a tree's nodes into a group."""

from dataclasses import replace

from flowgraph_core.authoring.conversions import can_convert
from flowgraph_core.authoring.definition import NodeShape
from flowgraph_core.authoring.library import definitions
from flowgraph_core.authoring.model import (
    FLOW,
    GROUP,
    GROUP_INPUT,
    GROUP_OUTPUT,
    OBJECT,
    Socket,
    Tree,
    TreeLink,
    TreeNode,
)
from flowgraph_core.authoring.resolving import ResolvedTree
from support.behaviours import TreeWriter

HANDLERS = ("onClick", "onHover", "onStart", "everyFrame", "onEvent")
NUMERIC = ("float", "int", "bool", "float3", "colour", "angle")
STANDARD = ("flow/doN", "flow/multiGate", "flow/throttle", "flow/waitAll", "math/switch")


def random_tree(random, size, others=(), materials=(), fans_out=True):
    """Return a tree of any of the artist's nodes. It may loop, and read from later nodes."""
    kinds = [id_ for id_, each in definitions().items() if not each.is_standard]
    kinds += [*STANDARD, *["artist/log", "artist/wait", "artist/setVariable"] * 3]
    t = TreeWriter(inputs=[Socket("amount", "Amount", "float", 1.0)])
    flows, values, entries, waits = [], [([t.add("groupInput"), "amount"], "float")], [], []
    unlinked, states = [], []
    for place in range(size):
        kind = f"artist/{random.choice(HANDLERS)}" if place < 3 else random.choice(kinds)
        definition = definitions()[kind]
        settings = {key: _setting(random, key, each) for key, each in definition.settings.items()}
        inputs, outputs = definition.sockets(NodeShape(settings))
        node = t.add(
            kind,
            settings,
            muted=random.random() < 0.05,
            **_constants(random, inputs, others, materials),
        )
        has_flows = any(each.type == FLOW for each in (*inputs, *outputs))
        for key, _, type_, _ in inputs:
            if type_ == FLOW and flows and (key == "in" or random.random() < 0.3):
                source = random.choice(flows)
                if not fans_out:
                    flows.remove(source)
                t.link(*source, node, key)
                entries.append([node, key])
            elif type_ in (*NUMERIC, "rotation") and random.random() < 0.15:
                t.link(*values[0][0], node, key)
            elif type_ in (*NUMERIC, "rotation") and key not in ("count", "speed", "duration"):
                fitting = [each for each, given in values if can_convert(given, type_)]
                if fitting and random.random() < 0.5:
                    t.link(*random.choice(fitting), node, key)
                elif has_flows:
                    unlinked.append(([node, key], type_))
        for key, _, type_, _ in outputs:
            if type_ != FLOW:
                values.append(([node, key], type_))
                states += values[-1:] if has_flows else []
            elif kind == "artist/wait" and not t.nodes[-1].is_muted and random.random() < 0.4:
                waits.append([node, key])
            else:
                flows.append([node, key])
    for wait in waits if entries else ():
        t.link(*wait, *random.choice(entries))
    for target, type_ in unlinked:
        fitting = [each for each, given in states if can_convert(given, type_)]
        if fitting and random.random() < 0.3:
            t.link(*random.choice(fitting), *target)
    return t.tree()


def _setting(random, key, setting):
    if key == "type":
        return random.choice([each.key for each in setting.choices if each.key in NUMERIC])
    if setting.choices:
        return random.choice(setting.choices).key
    if key in ("name", "message"):
        return "Smile" if key == "name" else f"{random.random():.3f}"
    return random.random() < 0.5 if isinstance(setting.default, bool) else setting.default


def _constants(random, inputs, others, materials):
    makers = {
        "float": lambda: random.choice([0.0, 0.05, 0.1, 0.25]),
        "float3": lambda: tuple(random.uniform(0.5, 2) for _ in "xyz"),
        "rotation": lambda: tuple(random.uniform(-2, 2) for _ in "xyz"),
        "bool": lambda: random.random() < 0.7,
        OBJECT: lambda: random.choice([None, None, *others]),
        "material": lambda: random.choice([None, *materials]),
    }
    return {key: makers[type_]() for key, _, type_, _ in inputs if type_ in makers}


def grouped(tree, names, id_):
    """Return a tree with some nodes in a group, as Ctrl-G makes it."""
    resolved, name = ResolvedTree(tree, {}), f"Group {id_}"
    inner, outer, inputs, outputs = [], [], [], []
    for place, link in enumerate(tree.links):
        start, end, key = link[:2], link[2:], f"Socket_{place}"
        if (start[0] in names) == (end[0] in names):
            (inner if start[0] in names else outer).append(link)
        elif end[0] in names:
            inputs.append(Socket(key, key, resolved.outputs[start].type))
            outer.append(TreeLink(*start, name, key))
            inner.append(TreeLink("Input", key, *end))
        else:
            outputs.append(Socket(key, key, resolved.outputs[start].type))
            inner.append(TreeLink(*start, "Output", key))
            outer.append(TreeLink(name, key, *end))
    nodes = [each for each in tree.nodes if each.name in names]
    nodes += [TreeNode("Input", GROUP_INPUT), TreeNode("Output", GROUP_OUTPUT)]
    group = TreeNode(name, GROUP, group=Tree(id_, name, nodes, inner, inputs, outputs))
    rest = [each for each in tree.nodes if each.name not in names]
    return replace(tree, nodes=[*rest, group], links=outer)
