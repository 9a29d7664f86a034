"""Puts edited values into a compiled graph, even while it runs, without compiling it again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from ..values import Value
from .compiled import Compiled
from .folding import Inputs
from .fragment import Fragment
from .inlining import Names
from .model import Target, Tree, TreeNode, Use
from .terms import TreeError


class StructureError(Exception):
    """An edit has changed more than values, or a value by which the compiler has decided."""


@dataclass
class ValueEdit:
    """New values for the constants of a compiled graph."""

    compiled: Compiled
    uses: Sequence[Use]
    changes: list[tuple[list[Value], list[Value]]]
    """Each list from which constants read, with what it is to hold. Empty if none changes."""

    def apply(self) -> None:
        """Change the graph. Its players have to drop their cached values, and their past."""
        for values, new in self.changes:
            values[:] = new
        self.compiled.uses = self.uses
        for position, placed in self.compiled.placed.items():
            placed.use = self.uses[position]


def value_edit(compiled: Compiled, uses: Sequence[Use]) -> ValueEdit | None:
    """Return the edit that makes a graph that of some uses, or None if it takes a new compile."""
    if compiled.errors or len(uses) != len(compiled.uses):
        return None
    try:
        return ValueEdit(compiled, uses, _changes(compiled, uses))
    except (StructureError, TreeError):
        return None


def _changes(compiled: Compiled, uses: Sequence[Use]) -> list[tuple[list[Value], list[Value]]]:
    edited_nodes, shared = cache(_edited_nodes), dict[Fragment, tuple[Tree, list[Value]]]()
    changes = []
    for position, placed in compiled.placed.items():
        old, new, fragment = placed.use, uses[position], placed.fragment
        derivation = fragment.context.derivation
        if old._replace(tree=new.tree, inputs=new.inputs) != new:
            raise StructureError
        _require_same_targets(old.inputs, new.inputs)
        if fragment not in shared:
            shared[fragment] = new.tree, []
            if edited := edited_nodes(old.tree, new.tree):
                shared[fragment] = new.tree, _required(derivation.with_nodes(edited))
                changes.append((derivation.values, shared[fragment][1]))
        tree, values = shared[fragment]
        if tree is not new.tree:
            raise StructureError
        if values or old.inputs != new.inputs:
            changes.append((placed.values, _required(derivation.for_use(new.inputs, values))))
    return changes


def _required(values: list[Value] | None) -> list[Value]:
    if values is None:
        raise StructureError
    return values


def _edited_nodes(old: Tree, new: Tree) -> dict[Names, Inputs]:
    """Return the inputs of the nodes at which two trees differ. Raises StructureError."""
    if old is new:
        return {}
    if _structure(old) != _structure(new):
        raise StructureError
    found: dict[Names, Inputs] = {}
    for was, now in zip(old.nodes, new.nodes, strict=True):
        if was == now:
            continue
        if replace(was, inputs=now.inputs, group=now.group, position=now.position) != now:
            raise StructureError
        if repr(was.inputs) != repr(now.inputs):
            _require_same_targets(was.inputs, now.inputs)
            found[now.name,] = now.inputs
        if was.group and now.group:
            inner = _edited_nodes(was.group, now.group)
            found |= {(now.name, *names): inputs for names, inputs in inner.items()}
        elif was.group or now.group:
            raise StructureError
    return found


def _structure(tree: Tree) -> tuple[object, ...]:
    """Return all that a compile reads of a tree, besides the contents of its nodes."""
    declared = tree.inputs, tree.outputs, tree.variables, tree.events, tree.extras
    return tree.id, tree.name, len(tree.nodes), tree.links, declared, _running_order(tree)


def _running_order(tree: Tree) -> list[list[str]]:
    """Return the nodes that each output leads to, from the top down, as a flow would run them."""

    def place(node: TreeNode) -> tuple[float, float, str]:
        return -node.position[1], node.position[0], node.name

    places = {node.name: place(node) for node in tree.nodes}
    return [
        sorted((each.to_node for each in links), key=places.__getitem__)
        for _, links in groupby(sorted(tree.links), key=lambda each: each[:2])
    ]


def _require_same_targets(old: Inputs, new: Inputs) -> None:
    """Raise StructureError if an input names something else in the scene than it did."""
    for key in old.keys() | new.keys():
        both = old.get(key), new.get(key)
        if both[0] != both[1] and any(e is None or isinstance(e, Target | str) for e in both):
            raise StructureError
