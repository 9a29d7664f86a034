"""Turns a program's Actions into animations, as Blender evaluates them.

An imported channel whose F-curves are as they were imported keeps the file's own sampler.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator
from functools import cached_property

import numpy as np
from bpy.types import ID, Action, NodeTree, Object

from ...core.formats.gltf.keyframes import Keyframes, Samples, rekey
from ...core.formats.gltf.object_model import build_scene
from ...core.formats.gltf.properties import TRS
from ...core.formats.gltf.read_only_properties import DocumentStructure
from ...core.scene.animation import Channel
from ...core.scene.model import ANIMATIONS, NODES, VISIBLE
from ...core.values import Value
from ...core.view.names import owner_of
from ..bindings import fcurves
from ..bindings.binding import Binding, BindingContext
from ..bindings.fields import Field, OutlinerEye
from ..bindings.scene_sync import SceneSync
from ..scene_map.dependencies import has_driven_visibility, needed_by
from ..scene_map.model import Place
from . import evaluation
from .curve_keys import CurveReader, Frames, Timing
from .evaluation import SceneCopy
from .flag_curves import flag_channels
from .followers import Followers
from .keyed_channels import KeyedProperty
from .pose_recorder import PosedNode, PoseRecorder, Poses
from .progress import Progress
from .sample_cache import SampleCache
from .scene_mapper import Clip, SceneMapper

Changes = dict[str, Keyframes | None]
"""By pointer, the keys that differ from the source's. None stands for a channel that is gone."""


class ActionSampler:
    """Samples the Actions and the constrained poses of one program, once it is wholly mapped."""

    def __init__(self, mapper: SceneMapper, followers: Followers, key: Hashable) -> None:
        """`key` tells the program from all others in the file."""
        self._mapper, self._constrained = mapper, followers.constrained
        self._map, self._scene = mapper.map, mapper.scopes.scene
        self._blocks, self._imported = mapper.scopes.blocks, mapper.document.imported.scene
        self._reader, self._cache, self._progress = CurveReader(), SampleCache(key), Progress()
        self.sheared: dict[int, bool] = {}
        """The nodes whose poses would need shear, with whether only a parent's scale causes it."""

    def write_animations(self, written: Container[str]) -> bool:
        """Give the document the animations that differ from its source's. Says whether any do.

        `written` has the pointers of the properties that nodes change.
        """
        changes = self._sample_all()
        by_parents = (index for index, is_parents in self.sheared.items() if is_parents)
        if curable := [index for index in by_parents if not self._map.nodes[index].stretch]:
            self._mapper.nodes.unscale(curable)
            self.sheared.clear()
            for name in ("constrained_poses", "_sync", "_owners", "_slots"):
                vars(self).pop(name, None)
            changes = self._sample_all()
        self._drop_resting_channels(changes, written)
        if any(changes.values()):
            rekey(self._mapper.document.changed(), self._sync.bound.model, changes)
        return any(changes.values())

    def _drop_resting_channels(self, changes: dict[int, Changes], written: Container[str]) -> None:
        """Leave a transform to the nodes that change it, if all Actions only key it at rest.

        Blender's I key sets keys on a whole transform, even if only its location is to move.
        """
        users = defaultdict(list)
        for index, own in changes.items():
            for pointer in (e for e in own if e in written and e.rpartition("/")[2] in TRS):
                users[pointer].append(index)
        for pointer, indices in users.items():
            model = self._sync.bound.model
            rest = model.initial[model.stored[pointer].slot]
            are_own = not any(self._map.animations[each].is_imported for each in indices)
            every = (changes[each][pointer] for each in indices)
            if are_own and all(keys and keys.stays_at(rest) for keys in every):
                for index in indices:
                    _drop_channel(changes[index], pointer)

    def _sample_all(self) -> dict[int, Changes]:
        with self._progress:
            _ = self.constrained_poses
            clips = self._progress.over(self._mapper.clips.items())
            return {index: self._changes(index, clip) for index, clip in clips}

    @cached_property
    def constrained_poses(self) -> dict[str, Value]:
        """The transforms of the constrained nodes, by pointer, as Blender evaluates them."""
        if not self._constrained:
            return {}
        posed, frame = self._posed(self._constrained), self._scene.frame_current
        needed = needed_by(each.carrier for each in posed)

        def sample() -> Poses:
            with evaluation.scene_copy(self._scene, needed, {}) as copy:
                recorder = PoseRecorder(copy, posed, self._map.unit, 1)
                copy.go_to(frame)
                recorder.record()
                return recorder.poses()

        state = frame, self._describe(posed), evaluation.fingerprint(needed, {})
        poses = self._cache.get(state, sample)
        self._note_shear([*self._constrained], poses.sheared)
        values = (tuple(each[0].tolist()) for each in poses.transforms)
        return dict(zip(self._transforms_of(self._constrained), values, strict=True))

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
        is_imported = self._map.animations[index].is_imported
        if not actions or (is_imported and self._is_as_imported(clip, actions)):
            return self._with_all_weights(index, {})
        ranges = [fcurves.played_range(each, self._scene) for each in actions]
        ranges += filter(None, [clip.frames])
        render = self._scene.render
        fps = (is_imported and self._map.fps) or render.fps / render.fps_base
        is_manual = bool(clip.frames) or any(each.use_frame_range for each in actions)
        first = 0.0 if is_imported and not is_manual else min(each[0] for each in ranges)
        timing = Timing(first, max(each[1] for each in ranges), fps, is_manual)
        evaluated = self._evaluated(clip, timing) if clip.followers else {}
        original, changes = self._original(index), Changes()
        kept = () if is_manual else original
        slots = [s for owner in self._owned_by(clip.users, clip) for s in self._slots[owner]]
        for slot in slots if evaluated else self._progress.over(slots):
            pointer = self._sync.pointers[slot]
            keyed = KeyedProperty(self._sync, slot, clip.users, self._reader, self._cache)
            if not keyed.curves:
                if pointer in original and keyed.is_transform:
                    changes[pointer] = None
            elif pointer in evaluated and pointer.startswith(NODES):
                changes[pointer] = evaluated[pointer]
            elif pointer in kept and keyed.is_as_imported(*original[pointer], timing.fps):
                continue
            elif keys := keyed.sample(timing):
                changes[pointer] = keys
        owners = self._owned_by(clip.users, clip)
        changes.update(flag_channels(self._mapper, owners, clip.users, timing))
        for pointer, keys in evaluated.items():
            # A channel that only has the resting value would just keep nodes from changing that.
            rest = self.constrained_poses.get(pointer)
            if pointer in changes or pointer in original or rest is None or not keys.stays_at(rest):
                changes[pointer] = keys
        return self._with_all_weights(index, changes)

    def _is_as_imported(self, clip: Clip, actions: list[Action]) -> bool:
        """Whether nothing has been edited that an imported animation depends on."""
        owners = set(self._owned_by(clip.users, clip))
        if clip.followers or any(f"{NODES}/{i}" in owners for i in self._mapper.nodes.reposed):
            return False
        if any(each.use_frame_range for each in actions):
            return False
        return self._map.imported_digests.issuperset(map(self._digest, actions))

    def _digest(self, action: Action) -> str:
        """Return an Action's digest, from the cache unless its curves have changed."""
        state = tuple(
            (c.data_path, c.array_index, fcurves.is_played(c), self._reader.keys(c).state)
            for c in fcurves.all_curves(action)
        )
        return self._cache.get((action.session_uid, state), lambda: fcurves.digest(action))

    def _evaluated(self, clip: Clip, timing: Timing) -> dict[str, Keyframes]:
        """Return the channels of all that follows the Action, or is constrained."""
        objects = [each for each in clip.followers if isinstance(each, Object)]
        owned = (int(each.rpartition("/")[2]) for each in self._owned_by(objects, clip))
        posed = self._posed(nodes := [each for each in owned if each in self._constrained])
        others = {each for each in clip.followers if not isinstance(each, Object)}
        slots = [slot for owner in self._owned_by(others, clip) for slot in self._slots[owner]]
        driven = [
            each
            for each in self._sync.bindings(slots)
            if each.decode
            and each.fields[0].block in others
            and any(fcurves.is_driven(e) or _is_in_group(e, clip.users) for e in each.fields)
        ]
        flags = self._sync.bound.model.flags[VISIBLE]
        switched = {
            self._sync.pointers[flags[node]]: each
            for each in filter(has_driven_visibility, objects)
            if (node := self._map.places.get(Place(clip.instance, each.session_uid))) in flags
        }
        curves = [
            (block.session_uid, self._reader.keys(curve))
            for block, assignment in clip.users.items()
            for curve in fcurves.action_curves(assignment) or ()
        ]
        frames, mode = self._reader.frames_of([keys for _, keys in curves], timing)
        needed = needed_by([*clip.users, *clip.followers])

        def sample() -> tuple[list[Keyframes], dict[int, bool], list[list[list[object]]]]:
            rows: list[list[list[object]]] = []
            with evaluation.scene_copy(self._scene, needed, clip.users) as copy:
                recorder = PoseRecorder(copy, posed, self._map.unit, len(frames))
                for frame in self._progress.over(frames.tolist()):
                    copy.go_to(frame)
                    recorder.record()
                    hidden = [copy.evaluated(each).hide_render for each in switched.values()]
                    rows.append([hidden, *(_held_in(copy, each) for each in driven)])
                poses = recorder.poses()
                return [keyframes(each, mode) for each in poses.transforms], poses.sheared, rows

        def keyframes(values: Samples, interpolation: str) -> Keyframes:
            return Keyframes(timing.seconds(frames), values, interpolation).without_stillness()

        state = (
            *(timing, mode, hash(frames.tobytes()), self._describe(posed)),
            repr([[each.fields for each in driven], [each.read() for each in driven]]),
            tuple(each.session_uid for each in switched.values()),
            tuple(
                (uid, c.data_path, c.array_index, fcurves.is_played(c), keys.state_at(frames))
                for uid, keys in curves
                for c in [keys.curve]
            ),
            evaluation.fingerprint(needed, clip.users),
        )
        transforms, sheared, rows = self._cache.get(state, sample)
        self._note_shear(nodes, sheared)
        found = dict(zip(self._transforms_of(nodes), transforms, strict=True))
        hidden, *held = zip(*rows, strict=True)
        for binding, column in zip(driven, held, strict=True):
            assert binding.decode
            own = binding.own(self._sync.baseline)
            decoded = zip(*(binding.decode(*each, *own) for each in column), strict=True)
            keyed = (keyframes(np.array(each), mode) for each in decoded)
            found.update(zip(binding.own(self._sync.pointers), keyed, strict=True))
        keyed = (keyframes(each, "STEP") for each in ~np.array(hidden, bool).T)
        return found | dict(zip(switched, keyed, strict=True))

    def _posed(self, nodes: Iterable[int]) -> list[PosedNode]:
        mapped, offsets = self._map.nodes, self._mapper.nodes.offsets
        return [
            PosedNode(self._blocks.get(n.carrier), n, offsets.get(i), n.unscaled_by is not None)
            for i, n in ((i, mapped[i]) for i in nodes)
        ]

    def _note_shear(self, nodes: list[int], sheared: dict[int, bool]) -> None:
        for position, is_parents in sheared.items():
            self.sheared[nodes[position]] = self.sheared.get(nodes[position], True) and is_parents

    def _transforms_of(self, nodes: Iterable[int]) -> Iterator[str]:
        """Return the pointers of `Poses.transforms`."""
        both = (each for index in nodes for each in (index, self._map.nodes[index].unscaled_by))
        return (f"{NODES}/{index}/{part}" for index in both if index is not None for part in TRS)

    def _original(self, index: int) -> dict[str, tuple[Frames, Channel]]:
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

    def _describe(self, posed: list[PosedNode]) -> str:
        """Return a cache key of how some nodes are mapped. It leaves out their indices."""
        parts = [(n.place, n.after, n.before, n.rest, n.offset, *more) for _, n, *more in posed]
        return repr((parts, self._map.unit))


def _drop_channel(changes: Changes, pointer: str) -> None:
    """Drop a channel, if there is another whose last value can be held for as long as it lasts."""
    others = ((p, keys) for p, keys in changes.items() if keys and "/weights/" not in p)
    held, keys = next((each for each in others if each[0] != pointer), ("", None))
    if keys and (dropped := changes.pop(pointer)) and (end := dropped.times[-1:]) > keys.times[-1]:
        values = np.concatenate([keys.values, keys.values[-1:]])
        changes[held] = keys._replace(times=np.concatenate([keys.times, end]), values=values)


def _is_in_group(field: Field | OutlinerEye, groups: Container[ID]) -> bool:
    """Whether a material's field lies in one of some node groups."""
    tree = field.owner().id_data if isinstance(field, Field) else None
    return isinstance(tree, NodeTree) and tree in groups


def _held_in(copy: SceneCopy, binding: Binding) -> list[object]:
    """Return what a binding's fields hold in the evaluated copies of their data-blocks."""
    fields = (each for each in binding.fields if isinstance(each, Field))
    return [each._replace(block=copy.evaluated(each.block)).get() for each in fields]
