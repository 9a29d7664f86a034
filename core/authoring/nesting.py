"""Measures how large a tree is once its groups are inlined, and refuses recursion."""

from ..diagnostics import Diagnostic, quote
from .model import Tree

DEEPEST = 64
MOST_NODES = 100_000
"""How many nodes one behaviour may have, with those of its groups."""


class NestingError(Exception):
    """A behaviour cannot be inlined. `names` lead to the group node that is at fault."""

    def __init__(self, diagnostic: Diagnostic, names: tuple[str, ...]) -> None:
        self.diagnostic, self.names = diagnostic, names


class TreeSizes:
    """Measures each tree once, however often it is used."""

    def __init__(self) -> None:
        self.sizes: dict[Tree, int] = {}
        """The trees that can be inlined, each after its groups."""
        self._depths: dict[Tree, int] = {}

    def measure(
        self, tree: Tree, around: tuple[Tree, ...] = (), names: tuple[str, ...] = ()
    ) -> int:
        """Return the count of a tree's nodes and its groups'. Raises NestingError."""
        if any(each is tree or (each.id, each.name) == (tree.id, tree.name) for each in around):
            message = f"The group {quote(tree.name)} contains itself, so it would never end."
            raise NestingError(Diagnostic("recursive-group", "error", message), names)
        if len(around) + self._depths.get(tree, 0) > DEEPEST:
            raise NestingError(
                Diagnostic("size-limit", "error", f"Groups are nested more than {DEEPEST} deep."),
                names,
            )
        if tree not in self.sizes:
            size, depth = len(tree.nodes), 0
            for node in tree.nodes:
                path = (*names, node.name)
                if node.group and not node.is_muted:
                    size += self.measure(node.group, (*around, tree), path)
                    depth = max(depth, self._depths[node.group] + 1)
                if size > MOST_NODES:
                    message = f"With its groups, {quote(tree.name)} has over {MOST_NODES:,} nodes."
                    raise NestingError(Diagnostic("size-limit", "error", message), path)
            self.sizes[tree], self._depths[tree] = size, depth
        return self.sizes[tree]
