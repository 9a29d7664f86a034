"""What the nodes of a graph have been linked to so far."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import chain

from ..graph import Constant, EditableConstant, Link
from ..values import Value
from .batches.running import BatchRunner
from .fusion import fuse
from .machine import Machine
from .operands import Operand, constant, stored
from .steps import FusedChain, Step


class LinkTables:
    """The operands and steps that linking has made, which later nodes and observers look up."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.outputs: dict[tuple[int, str], Operand] = {}
        """The operand of each output, by node and socket."""
        self.first_output = machine.first_output
        """By flow node: the slot of its first output value."""
        self.shared: dict[Hashable, Value] = {}
        """Whatever operations keep for all the nodes of the graph."""
        self.unfused_steps: dict[Link, Step] = {}
        """By input flow: the step of that activation alone."""
        self.chains: dict[Link, FusedChain] = {}
        """By input flow: the activations that always follow from it."""
        self.batches = BatchRunner(machine)
        self.random: set[int] = set()
        """The value nodes that depend on a random number."""
        self.random_ranks: dict[int, int] = {}
        """For each node that draws random numbers, how many such nodes come before it."""
        self.cached_nodes: set[int] = set()
        """The value nodes that depend on a cached value."""
        self._nodes = machine.graph.nodes
        self.links = [node.links for node in self._nodes]
        """By node: the output sockets that it reads."""
        self.reads = Counter[tuple[int, str]](chain.from_iterable(self.links))
        """By node and output socket: how many inputs read it."""
        self._fused_steps: dict[Link, Step] = {}
        self._constants: dict[int, Operand] = {}
        """By the constant's id, since the copies of a behaviour share theirs."""

    def operand(self, node: int, socket: str) -> Operand:
        """Return the operand of an input socket."""
        source = self._nodes[node].inputs[socket]
        if not isinstance(source, Constant):
            return self.outputs[source]
        found = self._constants.get(id(source))
        if found is None:
            found = self._constants[id(source)] = (
                stored(source.values, source.position)
                if isinstance(source, EditableConstant)
                else constant(source.value)
            )
        return found

    def finish(self) -> None:
        """Drop what only linking needs, since an observer keeps these tables for the whole run."""
        self._constants.clear()
        if self.machine.graph.patching is None:
            for each in (self.links, self.reads, self.chains, self._fused_steps):
                each.clear()
            if not self.batches.is_used:
                self.batches.summaries.clear()

    def forget(self, nodes: Iterable[int]) -> None:
        """Prepare to link some nodes that are new to the graph, or have been replaced in it."""
        self.links += [[]] * (len(self._nodes) - len(self.links))
        reads = self.reads
        self.batches.forget()
        for index in nodes:
            node = self._nodes[index]
            for link in self.links[index]:
                reads[link] -= 1
                if not reads[link]:
                    reads.pop(link)
            self.links[index] = node.links
            for link in self.links[index]:
                reads[link] = reads.get(link, 0) + 1
            for socket in node.sockets.flow_inputs or ("",):
                self.chains.pop(entry := Link(index, socket), None)
                self._fused_steps.pop(entry, None)
                self.batches.summaries.pop(entry, None)
            self.random.discard(index)
            self.cached_nodes.discard(index)

    def entry(self, link: Link) -> Step:
        """Return the step behind an input flow socket, fused with what always follows it."""
        fused, steps = self.chains.get(link), self.unfused_steps
        if link not in steps:  # The flow closes a loop, and so its target is yet to be linked.
            self.machine.step_nodes[late := lambda: steps[link]()] = link.node
            return late
        if fused is None or len(fused.members) == 1:
            return steps[link]
        if link not in self._fused_steps:
            step = self._fused_steps[link] = fuse(self.machine, fused, steps[link])
            self.machine.step_nodes[step] = link.node
        return self._fused_steps[link]
