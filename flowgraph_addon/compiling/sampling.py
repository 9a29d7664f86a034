"""Turns a program's Actions into animations, as Blender evaluates them.

An imported channel whose F-curves are as they were imported keeps the file's own sampler.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from bpy.types import ID, Object

from ...core.formats.gltf.keyframes import Keyframes, rekey
from ...core.formats.gltf.object_model import build_scene
from ...core.formats.gltf.properties import TRS
from ...core.formats.gltf.read_only_properties import DocumentStructure
from ...core.scene.animation import Channel
from ...core.scene.model import ANIMATIONS, NODES, VISIBLE
from ...core.values import Value
from ...core.view.names import owner_of
from .. import file_state
from ..bindings import fcurves
from ..bindings.binding import Binding, BindingContext
from ..bindings.fields import Field
from ..bindings.scene_sync import SceneSync
from ..scene_map import coordinates
from ..scene_map.dependencies import has_driven_visibility, needed_by
from ..scene_map.model import Place
from . import evaluation
from .evaluation import SceneCopy
from .followers import Followers
from .keyed_channels import KeyedProperty, Timing, frames_of
from .scene_mapper import Clip, SceneMapper

Changes = dict[str, Keyframes | None]
"""By pointer, the keys that differ from the source's. None stands for a channel that is gone."""
_Result = TypeVar("_Result")


@dataclass
class Samples:
    """What has been sampled, each with all that it depended on."""

    by_key: dict[Hashable, tuple[object, object]] = field(default_factory=dict)


_samples = file_state.part(Samples)


class ActionSampler:
    """Samples the Actions and the constrained poses of one program, once it is wholly mapped."""

    def __init__(self, mapper: SceneMapper, followers: Followers, key: Hashable) -> None:
        """`key` tells the program from all others in the file."""
        self._mapper, self._constrained, self._key = mapper, followers.constrained, key
        self._map, self._scene = mapper.map, mapper.scopes.scene
        self._blocks, self._imported = mapper.scopes.blocks, mapper.document.imported.scene

    def write_animations(self) -> bool:
        """Give the document the animations that differ from its source's. Says whether any do."""
        changes = {index: self._changes(index, clip) for index, clip in self._mapper.clips.items()}
        if any(changes.values()):
            rekey(self._mapper.document.changed(), self._sync.bound.model, changes)
        return any(changes.values())

    def constrained_poses(self) -> dict[str, Value]:
        """Return the transforms of the constrained nodes, by pointer, as Blender evaluates them."""
        if not self._constrained:
            return {}
        needed = needed_by(self._blocks.get(self._map.nodes[i].carrier) for i in self._constrained)

        def sample() -> dict[str, Value]:
            with evaluation.scene_copy(self._scene, needed, {}) as copy:
                copy.go_to(self._scene.frame_current)
                return self._poses(copy, self._constrained)

        state = (
            self._scene.frame_current,
            self._describe(self._constrained),
            evaluation.fingerprint(needed),
        )
        return self._cached(None, state, sample)

    @cached_property
    def _sync(self) -> SceneSync:
        model = build_scene(DocumentStructure(self._mapper.document.root), has_flags=False)
        return SceneSync(BindingContext(self._map, model, self._scene, self._blocks))

    @cached_property
    def _owners(self) -> dict[tuple[object, int], list[str]]:
        """The pointers of the nodes and members whose properties each data-block holds."""
        found: dict[tuple[object, int], list[str]] = defaultdict(list)
        for index, node in enumerate(self._map.nodes):
            for uid in {node.carrier, *node.parts, *node.shape_keys}:
                found[node.instance, uid].append(f"{NODES}/{index}")
        for collection, members in self._map.members.items():
            for index, member in enumerate(members):
                for uid in member.blocks:
                    found[None, uid].append(f"{collection}/{index}")
        return found

    @cached_property
    def _slots(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for slot, pointer in enumerate(self._sync.pointers):
            found[owner_of(pointer)].append(slot)
        return found

    def _owned_by(self, blocks: Iterable[ID], clip: Clip) -> list[str]:
        keys = ((scope, each.session_uid) for each in blocks for scope in (clip.instance, None))
        return list(dict.fromkeys(owner for key in keys for owner in self._owners.get(key, ())))

    def _changes(self, index: int, clip: Clip) -> Changes:
        actions = list(dict.fromkeys(each.action for each in clip.users.values()))
        digests = list(map(fcurves.digest, actions))
        owners = self._owned_by([*clip.users, *clip.followers], clip)
        nodes = [int(each.rpartition("/")[2]) for each in owners if each.startswith(NODES)]
        is_imported, mapped = self._map.animations[index].is_imported, self._mapper.nodes
        is_edited = not self._map.imported_digests.issuperset(digests) or clip.followers
        if not actions or (is_imported and not is_edited and mapped.reposed.isdisjoint(nodes)):
            return self._with_all_weights(index, {})
        ranges, render = [each.curve_frame_range[:] for each in actions], self._scene.render
        fps = (is_imported and self._map.fps) or render.fps / render.fps_base
        first = 0.0 if is_imported else min(each[0] for each in ranges)
        timing = Timing(first, max(each[1] for each in ranges), fps)
        slots = [slot for owner in owners for slot in self._slots[owner]]
        held = [each.read() for each in self._sync.bindings(slots)]
        needed = needed_by([*clip.users, *clip.followers]) if clip.followers else []
        slots_used = [getattr(each.action_slot, "identifier", "") for each in clip.users.values()]
        state = [digests, slots_used, timing, owners, held, self._describe(nodes)]

        def sample() -> Changes:
            changes = self._keyed(index, clip, timing)
            if clip.followers:
                evaluated, rest = self._evaluated(clip, timing, needed), self.constrained_poses()
                kept = changes.keys() | self._original(index).keys()
                changes |= {
                    pointer: keys
                    for pointer, keys in evaluated.items()
                    if pointer in kept or not (keys and _stays_at(keys, rest.get(pointer)))
                }
            return self._with_all_weights(index, changes)

        return self._cached(index, [*state, evaluation.fingerprint(needed)], sample)

    def _keyed(self, index: int, clip: Clip, timing: Timing) -> Changes:
        """Return the channels that F-curves set directly."""
        original, found = self._original(index), Changes()
        for slot in (s for owner in self._owned_by(clip.users, clip) for s in self._slots[owner]):
            pointer, keyed = self._sync.pointers[slot], KeyedProperty(self._sync, slot, clip.users)
            if not keyed.curves:
                if pointer in original and keyed.is_transform:
                    found[pointer] = None
            elif pointer in original and keyed.is_as_imported(*original[pointer], timing.fps):
                continue
            elif keys := keyed.sample(timing):
                found[pointer] = keys
        return found

    def _evaluated(self, clip: Clip, timing: Timing, needed: list[ID]) -> Changes:
        """Return the channels of all that follows the Action, or is constrained."""
        objects = [each for each in clip.followers if isinstance(each, Object)]
        posed = (int(each.rpartition("/")[2]) for each in self._owned_by(objects, clip))
        nodes = [each for each in posed if each in self._constrained]
        others = {each for each in clip.followers if not isinstance(each, Object)}
        slots = [slot for owner in self._owned_by(others, clip) for slot in self._slots[owner]]
        driven = [
            each
            for each in self._sync.bindings(slots)
            if each.decode
            and each.fields[0].block in others
            and any(map(fcurves.is_driven, each.fields))
        ]
        curves = [c for each in clip.users.values() for c in fcurves.action_curves(each) or ()]
        frames, mode = frames_of(curves, timing)
        flags = self._sync.bound.model.flags[VISIBLE]
        switched = {
            self._sync.pointers[flags[node]]: each
            for each in filter(has_driven_visibility, objects)
            if (node := self._map.places.get(Place(clip.instance, each.session_uid))) in flags
        }
        rows = []
        with evaluation.scene_copy(self._scene, needed, clip.users) as copy:
            for frame in frames:
                copy.go_to(frame)
                shown = {p: not copy.evaluated(each).hide_render for p, each in switched.items()}
                rows.append(self._poses(copy, nodes) | self._driven_values(copy, driven) | shown)
        times, found = timing.seconds(frames), Changes()
        for pointer in rows[0]:
            values = [row[pointer] for row in rows]
            found[pointer] = Keyframes(
                times, values, "STEP" if pointer in switched else mode
            ).without_stillness()
        return found

    def _poses(self, copy: SceneCopy, nodes: Iterable[int]) -> dict[str, Value]:
        found = {}
        for index in nodes:
            node, offset = self._map.nodes[index], self._mapper.nodes.offsets.get(index)
            basis = copy.basis(self._blocks.get(node.carrier), node, offset)
            transform = coordinates.transform_from(basis, node, self._map.unit)
            found.update({f"{NODES}/{index}/{k}": v for k, v in zip(TRS, transform, strict=True)})
        return found

    def _driven_values(self, copy: SceneCopy, bindings: list[Binding]) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for binding in bindings:
            assert binding.decode
            fields = (each for each in binding.fields if isinstance(each, Field))
            held = [each._replace(block=copy.evaluated(each.block)).get() for each in fields]
            values = binding.decode(*held, *binding.own(self._sync.baseline))
            found.update(zip(binding.own(self._sync.pointers), values, strict=True))
        return found

    def _original(self, index: int) -> dict[str, tuple[Any, Channel]]:
        """Return the times and the channel of each property that an imported animation has."""
        is_imported = self._map.animations[index].is_imported
        animation = self._imported.animations.get(f"{ANIMATIONS}/{index}") if is_imported else None
        tracks, pointers = animation.tracks if animation else (), self._imported.pointers
        return {pointers[c.target.slot]: (times, c) for times, channels in tracks for c in channels}

    def _with_all_weights(self, index: int, changes: Changes) -> Changes:
        """One channel has all the weights of a node, so add the file's where it is replaced."""
        replaced = {owner_of(each) for each in changes if "/weights/" in each}
        grown = self._mapper.nodes.grown.intersection(range(self._mapper.nodes.imported_count))
        replaced |= {f"{NODES}/{each}" for each in grown}
        kept = {
            pointer: Keyframes.of(times, channel)
            for pointer, (times, channel) in (self._original(index).items() if replaced else ())
            if "/weights/" in pointer and owner_of(pointer) in replaced
        }
        return {**kept, **changes}

    def _describe(self, nodes: Iterable[int]) -> list[object]:
        """Return all of the map that the sampled values of some nodes depend on."""
        offsets, every = self._mapper.nodes.offsets, self._map.nodes
        return [(i, repr(every[i]), i in self._constrained, offsets.get(i)) for i in nodes]

    def _cached(self, index: int | None, state: object, sample: Callable[[], _Result]) -> _Result:
        known = _samples.by_key.get((self._key, index))
        if known is None or known[0] != state:
            known = _samples.by_key[self._key, index] = state, sample()
        return cast(_Result, known[1])


def _stays_at(keys: Keyframes, value: Value) -> bool:
    """Whether a channel only ever has a value, and so would just keep nodes from changing that."""
    return value is not None and np.allclose(keys.values, value, rtol=0, atol=2e-6)
