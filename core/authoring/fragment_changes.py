"""Compares the fragments that a use has before and after an edit."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from itertools import chain

from ..graph import Constant, Link, Node, Variable
from .folding import DerivedConstant
from .fragment import Fragment
from .inlining import InlinedTree, Names
from .matching import has_same_state, same_nodes_in
from .placing import NodeCopier
from .tables import MemberKey

NAMING = ("variable", "variables", "event")
"""The settings that hold indices of variables and events."""


class FragmentChange:
    """What has to be done to the copies of one fragment, to make them copies of another."""

    def __init__(self, old: Fragment, new: Fragment, shares_values: bool) -> None:
        """`shares_values` says whether the new derivation will take over the old one's list."""
        self.old, self.new, self.shares_values = old, new, shares_values
        self.moved = moved = same_nodes_in(old, new)
        """By old node, the new one."""
        before, after = old.context.nodes, new.context.nodes
        earlier = {now: was for was, now in moved.items()}
        self.sources = [earlier.get(index, -1) for index in range(len(after))]
        """By new node, the old one, or -1."""
        self.removed = [index for index in range(len(before)) if index not in moved]
        self._retitled = _retitled(old.inlined, new.inlined)
        differing = [now for was, now in moved.items() if not self._is_same(was, now)]
        self.reset = [i for i in differing if not has_same_state(before[earlier[i]], after[i])]
        """The nodes whose state and outputs have another shape now."""
        copied = {*differing, *(i for i in range(len(after)) if i not in earlier)}
        self.copier, self.copied = NodeCopier(new, sorted(copied)), copied
        replaced = [*self.removed, *(earlier[index] for index in differing)]
        reads = Counter(chain.from_iterable(after[index].links for index in copied))
        for node, socket in chain.from_iterable(before[index].links for index in replaced):
            reads[Link(moved.get(node, -1), socket)] -= 1
        # Whether a value is cached depends on how many read it.
        recounted = (link.node for link, more in reads.items() if more and link.node >= 0)
        self.relinked = self._with_dependents(chain(copied, recounted))
        """The new nodes that have to be linked, each after those that it reads."""

    @cached_property
    def names_members(self) -> bool:
        """Whether a node that is copied names a variable or an event."""
        nodes = self.new.context.nodes
        return any(_members(self.new, nodes[index]) for index in self.copied)

    @cached_property
    def reads(self) -> set[str]:
        """The pointers that the nodes which are copied read."""
        return {each for index in self.copied for each in self.new.context.nodes[index].usage.reads}

    @cached_property
    def redeclared(self) -> dict[int, Variable | None]:
        """By index in the new fragment, its own variables that differ, and what each was."""
        before, after = _own_variables(self.old), _own_variables(self.new)
        found = (
            (i, before.get(key), after.get(key)) for i, key in self.new.context.variables.items()
        )
        return {index: was for index, was, now in found if repr(was) != repr(now)}

    @cached_property
    def undeclared(self) -> list[MemberKey]:
        """The use's own variables that are gone."""
        return [*_own_variables(self.old).keys() - _own_variables(self.new).keys()]

    def _is_same(self, was: int, now: int) -> bool:
        old, new, moved = self.old.context.nodes[was], self.new.context.nodes[now], self.moved
        if len(old.inputs) != len(new.inputs) or len(old.flows) != len(new.flows):
            return False
        for name, (node, socket) in old.flows.items():
            if new.flows.get(name) != (moved.get(node), socket):
                return False
        if not all(map(self._is_same_input, old.inputs.values(), new.inputs.values())):
            return False
        if members := old.config and _members(self.old, old):  # Their indices differ anyway.
            settings = (new.config.get(k) == v for k, v in old.config.items() if k not in NAMING)
            is_alike = members == _members(self.new, new) and old.sockets[1:] == new.sockets[1:]
            is_alike &= [*old.sockets.inputs.values()] == [*new.sockets.inputs.values()]
            is_alike &= all(settings)
        else:
            is_alike = old.sockets == new.sockets and old.config == new.config
        return is_alike and self.new.owners[now] not in self._retitled

    def _is_same_input(self, old: Constant | Link, new: Constant | Link) -> bool:
        if isinstance(old, Link):
            return type(new) is Link and new == (self.moved.get(old.node), old.socket)
        if isinstance(old, DerivedConstant) and isinstance(new, DerivedConstant):
            is_alike = (old.position, old.is_per_use) == (new.position, new.is_per_use)
            return is_alike and (new.is_per_use or self.shares_values)
        return type(old) is type(new) and repr(old) == repr(new)

    def _with_dependents(self, first: Iterable[int]) -> list[int]:
        """Return some nodes with all whose closures hold theirs: readers, and earlier flows."""
        nodes, found = self.new.context.nodes, set(first)
        # A flow node's outputs are slots, which stay where they are unless it is reset.
        stale = {index for index in found if not nodes[index].has_flows}.union(self.reset)
        for index in self.new.order if stale else ():
            if not stale.isdisjoint(nodes[index].input_nodes):
                found.add(index)
                if not nodes[index].has_flows:
                    stale.add(index)
        for index in reversed(self.new.order):
            if (flows := nodes[index].flows) and any(each.node in found for each in flows.values()):
                found.add(index)
        return [index for index in self.new.order if index in found]


def _retitled(old: InlinedTree, new: InlinedTree) -> set[Names]:
    """Return the tree nodes for which messages have other words now."""
    edited = (path for path, each in new.nodes.items() if old.nodes.get(path, each) is not each)
    return {path for path in edited if old.words_for(path) != new.words_for(path)}


def _members(fragment: Fragment, node: Node) -> list[Hashable]:
    """Return the keys of the variables or the event that a node names."""
    config, context = node.config, fragment.context
    if "variable" in config:
        return [context.variables[config["variable"]]]
    if "variables" in config:
        return [context.variables[each] for each in config["variables"]]
    return [context.events[config["event"]]] if "event" in config else []


def _own_variables(fragment: Fragment) -> Mapping[MemberKey, Variable]:
    declared, keys = fragment.context.declarations, fragment.context.variables
    return {key: declared[index] for index, key in keys.items() if key.use is not None}
