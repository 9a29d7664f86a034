"""What a host says about one graph's scene, and about the file that it has exported of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ....asset import Asset
from ....graph import Graph
from ....scene.model import NODES
from ....scene_usage import named_slots, slots_behind, used, written_slots
from ....values import Value, Vector
from ..document import Json
from ..references import MATERIALS, OWNER, references

MISSING = -1
"""The index of something that the file lacks."""


class VertexInputs(NamedTuple):
    """What a material reads of a mesh."""

    texture_sets: Mapping[str, int] = {}
    """By a texture's relative pointer, the number of its coordinates. The default is 0."""
    colours: str | None = None
    """The attribute that has its vertex colours."""


class NodeMatch(NamedTuple):
    """What one of the graph's nodes has become in the exported file."""

    node: int | None = None
    """The file's node that has its transform."""
    parts: Sequence[int] = ()
    """The file's nodes that the host had to move its content to."""
    frame: tuple[Vector, Vector, Vector] | None = None
    """The translation, rotation and scale of `node`, relative to the graph's node."""
    is_fixed: bool = False
    """Whether it must have the graph's own parent and transform, and not just the same pose."""
    is_imported: bool = False
    is_offset: bool = False
    """Whether it only holds a transform between two other nodes."""
    is_outside: bool = False
    """Whether it only leads out of the asset's space. The file has no need of it."""
    morphs: Sequence[str | None] = ()
    """The name of each morph target; None for one that is gone."""
    is_variant: bool = False
    """Whether it is to show its parent's mesh, with `materials` or else as it is."""
    materials: Sequence[int | None] = ()
    """One for all primitives, or one for each. None leaves a primitive as it is."""
    inputs: Mapping[int, VertexInputs] = {}
    """By material."""
    generated: Sequence[int] = ()
    """The file's nodes that show instances as a part of it. They get its copies of materials."""


class MemberMatch(NamedTuple):
    """What one of the graph's materials, lights or cameras has become in the exported file."""

    items: Sequence[int] = ()
    users: Sequence[int] = ()
    """If it is to be a copy that other nodes do not share: the graph's nodes that have it."""


@dataclass
class GraphScene:
    """The graphs of one asset, their scene, and where that lies in the exported file."""

    name: str
    source: Json
    """The glTF that `asset.scene` was read from, with its animations."""
    asset: Asset
    graphs: list[Json]
    """Valid by the specification."""
    values: list[Value]
    """By slot, the initial values."""
    known: set[int] = field(default_factory=set)
    """The slots whose values are those of the host's scene. For others the exporter's stand."""
    imported: Mapping[str, int] = field(default_factory=dict)
    """By collection, how many items came with a file, and are to keep their order."""
    nodes: Sequence[NodeMatch] = ()
    members: Mapping[str, Sequence[MemberMatch]] = field(default_factory=dict)
    wrappers: Sequence[int] = ()
    """The file's nodes that the import put above the asset's, innermost first."""
    unit: float = 1.0
    intensity_factors: Mapping[int, float] = field(default_factory=dict)
    """By light: the file's intensity for 1 of the graph's."""
    samples: int | None = None
    """The file's buffer view that holds the part of the source's buffer that accessors use."""
    views: Mapping[int, int] = field(default_factory=dict)
    """The file's buffer view for each of the source's others."""
    is_edited: bool = False
    """Whether a graph was compiled from trees, or has lost a target since it was imported."""
    bodies: set[int] | None = None
    """The nodes whose physics the file is to have. Only one scene of a file gives it any."""

    indices: dict[str, list[int]] = field(default_factory=dict)
    """Filled in by the join: by collection, the file's index for each of the graph's."""
    contents: dict[int, list[int]] = field(default_factory=dict)
    """Filled in by the join: by node, the file's nodes that have its mesh, light or camera."""
    material_copies: dict[int, list[int]] = field(default_factory=dict)
    """Filled in by the join: by material, the file's copies of it that behaviours have made."""

    @property
    def read_graphs(self) -> list[Graph]:
        return [graph for graph in self.asset.graphs if graph]

    @cached_property
    def used(self) -> set[int]:
        """The slots that the graphs may read or change."""
        return self._written.union(*(named_slots(e, self.asset.scene) for e in self.read_graphs))

    def transform_use(self, index: int) -> tuple[bool, bool]:
        """Return whether the graphs may read a node's own transform, and may change it."""
        slots = self.asset.scene.transform_slots(index)
        return not self._read.isdisjoint(slots), not self._written.isdisjoint(slots)

    @cached_property
    def _read(self) -> set[int]:
        patterns = (each for graph in self.read_graphs for each in used(graph, "reads"))
        local = (each for each in patterns if not each.endswith("/globalMatrix"))
        return slots_behind(local, self.asset.scene)

    @cached_property
    def _written(self) -> set[int]:
        return {slot for each in self.read_graphs for slot in written_slots(each, self.asset.scene)}

    @cached_property
    def named(self) -> set[tuple[str, int | None]]:
        """The collection and index of all that the graphs name or use. None is any index."""
        found = {(r.collection, r.member) for graph in self.read_graphs for r in references(graph)}
        matches = (OWNER.match(self.asset.scene.pointers[slot]) for slot in self.used)
        found |= {(NODES, each) for each in self.bodies or ()}
        return found | {(each[1], int(each[2])) for each in matches if each}

    @cached_property
    def flagged(self) -> set[int]:
        """The nodes whose flags the graphs use, unless they compute which."""
        flags = () if (NODES, None) in self.named else self.asset.scene.flags.values()
        return {node for slots in flags for node, slot in slots.items() if slot in self.used}

    @cached_property
    def watched(self) -> set[int]:
        """Those nodes, and the ones that the graphs have a click or hover handler on."""
        owners = (node.usage.attached_to for graph in self.read_graphs for node in graph.nodes)
        return self.flagged | {*range(len(self.asset.scene.nodes))}.intersection(owners)

    @cached_property
    def used_in_textures(self) -> dict[int, list[str]]:
        """By material, the relative pointers into its textures that the graphs may use."""
        found: dict[int, list[str]] = {}
        for pointer in map(self.asset.scene.pointers.__getitem__, self.used):
            if "Texture/" in pointer and (match := OWNER.match(pointer)):
                found.setdefault(int(match[2]), []).append(pointer[match.end() :])
        return found

    @cached_property
    def variant_materials(self) -> set[int | None]:
        """The materials that the variants show."""
        return {index for each in self.nodes for index in each.materials}

    def names(self, collection: str, index: int) -> bool:
        """Whether the graphs may name an item."""
        return (collection, index) in self.named or (collection, None) in self.named

    def in_file(self, pointer: str) -> str | None:
        """Return a pointer with the file's index, or None if the file lacks its item."""
        match = OWNER.match(pointer)
        if match is None or match[1] not in self.indices or not match[2].isdecimal():
            return pointer
        indices, own = self.indices[match[1]], int(match[2])
        index = indices[own] if own < len(indices) else MISSING
        return None if index == MISSING else f"{match[1]}/{index}{pointer[match.end() :]}"

    def everywhere_in_file(self, pointer: str) -> list[str]:
        """Return the file's pointers that a write has to reach: also those to material copies."""
        match, placed = OWNER.match(pointer), self.in_file(pointer)
        if not (placed and match and match[1] == MATERIALS and match[2].isdecimal()):
            return [placed] if placed else []
        copies = self.material_copies.get(int(match[2]), ())
        return [placed, *(f"{MATERIALS}/{each}{pointer[match.end() :]}" for each in copies)]

    def node_name(self, index: int) -> str:
        return self.asset.scene.names[NODES][index] or f"Node {index}"
