"""Lets playing behaviours begin to read or move further objects, without a new program."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from bpy.types import Scene

from ...core.authoring.model import Instance, Target
from ...core.authoring.scene_index import NodeAxes
from ...core.formats.gltf.object_model import add_new_nodes
from ...core.formats.gltf.properties import FLAGS, TRS
from ...core.formats.gltf.read_only_properties import DocumentStructure
from ...core.scene.model import ANIMATIONS, NODES
from ..compiling import overrides
from ..compiling.followers import find_followers
from ..compiling.program import Program
from ..compiling.scene_document import SceneDocument
from ..compiling.scene_mapper import SceneMapper
from ..compiling.scopes import Scopes
from ..scene_map.blocks import instanced_collection
from ..scene_map.model import MappedNode, SceneMap
from .instance_copies import instancers_showing
from .running_asset import RunningAsset

SLOTS_PER_NODE = len(TRS) + len(FLAGS)
SPARE_NODES = 100
"""How many nodes patches can add to a run. After that, its program is built again."""


def leave_room(program: Program) -> None:
    """Give a program of behaviours an object model of its own, with slots for further nodes."""
    if program.compiled and (patching := program.compiled.graph.patching):
        shared = program.model
        patching.most_properties = len(shared.initial) + SLOTS_PER_NODE * SPARE_NODES
        model = replace(
            shared,
            initial=[*shared.initial],
            stored={**shared.stored},
            nodes=[*shared.nodes],
            flags={flag: {**slots} for flag, slots in shared.flags.items()},
            names={**shared.names},
        )
        program.asset = replace(program.asset, scene=model)


def can_take_targets(running: RunningAsset) -> bool:
    """Whether a run has room for nodes, and Play has put no copies in the place of objects."""
    program, patching = running.program, running.player.graph.patching
    has_copies = running.sync.bound.blocks.places or program.followers.modified
    return bool(patching and patching.most_properties and not (has_copies or program.has_bodies))


class NewTargets:
    """A `NodeIndex` that maps the objects which one edit begins to name. Use it only once."""

    def __init__(self, running: RunningAsset, scene: Scene) -> None:
        self._running, self._scene, self._map = running, scene, running.program.scene_map
        self._named: set[int] = set()

    def node(self, target: Target, within: Instance) -> int:
        self._named.add(index := self._mapper.node(target, within))
        return index

    def placing_node(self, target: Target, within: Instance) -> int:
        self._named.add(index := self._mapper.placing_node(target, within))
        return index

    def parent_node(self, target: Target, within: Instance) -> int | None:
        return self._mapper.parent_node(target, within)

    def axes(self, node: int) -> NodeAxes:
        return self._mapper.axes(node)

    def are_plain(self, writes: Collection[str]) -> bool:
        """Whether the new nodes and `writes` need no change by `scene_setup`. Call it once."""
        if not (self._named or writes):
            return True
        mapper, known = self._mapper, len(self._map.nodes)
        mapper.nodes.adopt(sorted(self._named))
        found, before = find_followers(mapper, writes), self._running.program.followers
        added = range(known, len(mapper.map.nodes))
        moved = {node.carrier for pointer in writes for node in self._nodes_at(pointer)}
        machine = self._running.player.machine
        spare_slots = machine.first_variable - len(self._running.program.model.initial)
        return (
            not (found.frozen or found.drivers or found.modified or found.skins)
            and found.constrained.keys() <= before.constrained.keys()
            and mapper.map.nodes[:known] == self._map.nodes
            and len(added) * SLOTS_PER_NODE <= spare_slots
            and not any(map(self._is_special, added))
            and not any(map(self._has_rival_action, writes))
            and not any(instancers_showing(self._scene, moved))
        )

    def add_to_run(self) -> None:
        """Add the new nodes to the scene map, the object model and the state of the run."""
        program, document = self._running.program, self._mapper.document if self._named else None
        if document and len(self._mapper.map.nodes) > len(self._map.nodes):
            self._map.nodes[:], self._map.places = self._mapper.map.nodes, self._mapper.map.places
            self._map.added |= document.added
            document.finish()
            program.text, known = document.text(), len(program.model.initial)
            add_new_nodes(program.model, DocumentStructure(document.root))
            self._running.follow_new_nodes(known, self._mapper.scopes.blocks)

    @cached_property
    def _mapper(self) -> SceneMapper:
        """A mapper that goes on from the program's nodes, and changes nothing of the program's."""
        added = {key: index for key, index in self._map.added.items() if key[0] != ANIMATIONS}
        document = SceneDocument(self._running.program.text, added)
        mapper = SceneMapper(SceneMap(), document, Scopes(self._scene), is_exported=True)
        mapper.map.nodes[:], mapper.map.places = self._map.nodes, {**self._map.places}
        return mapper

    def _is_special(self, index: int) -> bool:
        """Whether a new node has more than a transform, or inherits a flag that is off."""
        mapper, model = self._mapper, self._running.program.model
        node, item = mapper.map.nodes[index], mapper.document.item(NODES, index)
        each, parent = mapper.scopes.blocks.get(node.carrier), mapper.document.parents[index]
        is_below_known = parent is not None and parent < len(model.nodes)
        if is_below_known and not all(model.allows(f, parent or 0, model.initial) for f in FLAGS):
            return True
        is_instancer = bool(node.instance or (each and instanced_collection(each)))
        return is_instancer or "weights" in item or "extensions" in item

    def _nodes_at(self, pointer: str) -> list[MappedNode]:
        """Return the nodes that the pointer of a transform may name."""
        index, nodes = pointer.split("/")[2], self._mapper.map.nodes
        return [nodes[int(index)]] if index.isdecimal() else nodes

    def _has_rival_action(self, pointer: str) -> bool:
        part = pointer.rpartition("/")[2]
        for node in self._nodes_at(pointer):
            each = self._mapper.scopes.blocks.get(node.carrier)
            if each and any(overrides.without_rival_actions(each, node.place.bone, [part])):
                return True
        return False
