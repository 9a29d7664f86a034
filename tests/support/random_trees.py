"""Random behaviour trees, random edits, and putting some of a tree's nodes into a group."""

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


def edited(random, tree, original):
    """Return a tree after one edit, which may be in a group, or bring back what it had at first."""
    nodes, links = [*tree.nodes], [*tree.links]
    groups = [place for place, node in enumerate(nodes) if node.group]
    place = random.choice(groups if groups and random.random() < 0.3 else range(len(nodes)))
    node, how = nodes[place], random.random()
    if node.group:
        first = next(each.group for each in original.nodes if each.name == node.name)
        nodes[place] = replace(node, group=edited(random, node.group, first))
    elif how < 0.2 and links:
        links.remove(random.choice(links))
    elif how < 0.5 or not node.kind.startswith("artist/"):
        links = _with_a_new_link(random, tree)
    elif how < 0.6:
        nodes[place] = replace(node, is_muted=not node.is_muted)
    elif how < 0.67:
        del nodes[place]
        links = [each for each in links if node.name not in (each.from_node, each.to_node)]
    elif how < 0.75:
        back = {each.name for each in original.nodes} - {each.name for each in nodes}
        nodes += [each for each in original.nodes if each.name in back]
        links += [each for each in original.links if each.to_node in back]
    elif how < 0.82:
        name = f"{random.random():.6f}"
        nodes.append(replace(node, name=name, position=(0, random.uniform(-1000, 0))))
        into = [each._replace(to_node=name) for each in links if each.to_node == node.name]
        links += into
    elif how < 0.9:
        settings = definitions()[node.kind].settings.items()
        nodes[place] = replace(node, settings={k: _setting(random, k, e) for k, e in settings})
    else:
        numbers = {
            k: random.choice([0.0, 0.15]) for k, v in node.inputs.items() if type(v) is float
        }
        nodes[place] = replace(node, inputs=node.inputs | numbers)
    return replace(tree, nodes=nodes, links=links)


def _with_a_new_link(random, tree):
    resolved = ResolvedTree(tree, {})
    if not resolved.inputs:
        return tree.links
    end, wanted = random.choice([*resolved.inputs.items()])
    starts = [at for at, each in resolved.outputs.items() if can_convert(each.type, wanted.type)]
    kept = [each for each in tree.links if wanted.type == FLOW or each[2:] != end]
    return [*dict.fromkeys([*kept, TreeLink(*random.choice(starts), *end)])] if starts else kept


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
