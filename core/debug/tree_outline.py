"""Words for the nodes of a tree, for an outline and a search. They need no compile."""

from collections.abc import Callable, Iterator
from math import degrees

from ..authoring.definition import Category, NodeShape, NodeSockets
from ..authoring.library import kind_of
from ..authoring.model import (
    ANGLE,
    FLOW,
    GROUP_INPUT,
    GROUP_OUTPUT,
    ROTATION,
    Target,
    Tree,
    TreeNode,
)
from ..values import Value, to_text
from .source_map import walk

TITLES = {GROUP_INPUT: "Group Input", GROUP_OUTPUT: "Group Output"}
NAMING = ("variable", "event", "pointer", "message")
"""The settings whose text says what a node acts on."""
Subject = Callable[[TreeNode], str]
"""Says what a node acts on where more is known than the tree has, and otherwise nothing."""


def caption_of(node: TreeNode, subject: Subject = lambda _: "") -> str:
    """Return a node's label, or else its title and what it acts on. An index comes first."""
    number = f"{node.origin} · " if node.origin >= 0 else ""
    return number + (node.label or _described(node, subject))


def handlers_in(tree: Tree) -> list[tuple[tuple[str, ...], TreeNode]]:
    """Return the nodes at which flows begin, in groups too, with the names that lead there."""
    found = [each for each in walk(tree) if _is_handler(each[1])]
    return sorted(
        found, key=lambda each: (each[1].origin < 0, each[1].origin, -each[1].position[1])
    )


def searched_lines(
    tree: Tree, subject: Subject, within: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], TreeNode, str]]:
    """Yield each node with its names, and with its words, settings and unlinked constants."""
    linked = {(link.to_node, link.to_socket) for link in tree.links}
    for node in tree.nodes:
        types = {each.key: each.type for each in _sockets(node).inputs}
        constants = (
            text_of(value, types.get(key, ""))
            for key, value in node.inputs.items()
            if (node.name, key) not in linked and value is not None
        )
        settings = (text_of(v, "") for v in node.settings.values() if isinstance(v, str | Target))
        words = [caption_of(node, subject), _described(node, subject), node.kind]
        yield (*within, node.name), node, " ".join([*words, *settings, *constants])
        if node.group:
            yield from searched_lines(node.group, subject, (*within, node.name))


def text_of(value: Value, type_: str) -> str:
    """Return a constant as its field shows it: a data-block by name, and an angle in degrees."""
    if isinstance(value, Target):
        return f"{value.name} {value.bone}".strip()
    if isinstance(value, tuple):
        is_euler = type_ == ROTATION and len(value) == 3
        return f"({', '.join(text_of(each, ANGLE if is_euler else '') for each in value)})"
    if isinstance(value, float):
        return to_text(float(f"{degrees(value) if type_ == ANGLE else value:.6g}"))
    return value if isinstance(value, str) else to_text(value)


def _described(node: TreeNode, subject: Subject) -> str:
    kind = kind_of(node.kind)
    own = node.group.name if node.group else TITLES.get(node.kind, node.name)
    values = (*node.settings.values(), *node.inputs.values())
    parts = [text_of(each, "") for each in values if isinstance(each, Target)][:1]
    parts += [str(node.settings[key]) for key in NAMING if node.settings.get(key)]
    about = subject(node) or " · ".join(parts)
    return (kind.definition.title if kind else own) + (f": {about}" if about else "")


def _is_handler(node: TreeNode) -> bool:
    """Whether a node runs by itself. One without any output, such as Spin, does too."""
    kind = kind_of(node.kind)
    if kind is None or kind.definition.category not in (Category.EVENT, Category.SCENE):
        return False
    sockets = _sockets(node)
    has_in, has_out = (any(each.type == FLOW for each in side) for side in sockets)
    return not has_in and (has_out or not sockets.outputs)


def _sockets(node: TreeNode) -> NodeSockets:
    if (kind := kind_of(node.kind)) is None:
        return NodeSockets(node.group.inputs if node.group else (), ())
    defaults = {key: each.default for key, each in kind.definition.settings.items()}
    return kind.definition.sockets(NodeShape({**defaults, **node.settings}))
