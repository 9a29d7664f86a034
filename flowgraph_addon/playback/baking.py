"""Turns a run into ordinary keyframes, which play without the extension."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, Action, AnimData, Object, Scene
from mathutils import Matrix

from ...core import gc_pause
from ..bindings import authored_values, fcurves
from ..bindings.fields import GONE, Field, FieldValue, OutlinerEye
from ..compiling.program_sources import ProgramSource
from ..scene_map.blocks import TEMPORARY
from ..scene_map.copying import clear_own_data
from ..scene_map.dependencies import animation_data_of, drivers_of
from ..scene_map.driver_inputs import inputs_of
from . import bake_records, camera, current_session, timeline, timeline_tweaks
from .bake_actions import ActionWriter, Track, keyframes
from .bake_recording import BakeRecording, ByFrame
from .bake_records import BakeWriter
from .clock import Clock
from .data_copies import shown_objects
from .spawned_objects import SpawnedCopy, copy_family, family_of, plain_copy

Tracks = dict[Field, Track]
"""What some fields hold at each frame of the bake."""
UNKEYED = ("slider_min", "slider_max")
POSE = ("location", "rotation_quaternion", "scale", "color", "pass_index")
HIDING = ("hide_viewport", "hide_render")
LOOKS = ("data", "material")
"""The attributes by which playing gives an object a copy to show."""


class Bake:
    """One run over a range of frames. Only `write` changes the file."""

    def __init__(self, scene: Scene, frames: range) -> None:
        self._scene, self._frames, self._clock = scene, frames, Clock.of(scene)
        self._set_up: dict[Field, FieldValue] = {}
        """What playing holds throughout: constraints that are off, copies in slots, and so on."""
        self._hiding: dict[tuple[ID, str], Action] = {}
        """The user's Actions that hide an object for which copies are shown at times."""

    def record(self) -> Iterator[float]:
        """Play each frame, and yield the part that is done."""
        session = self._session = timeline.restart(self._scene)
        for running in session.assets:
            running.history.least_spacing = sys.maxsize
        session.screen.is_for_bake = True
        timeline.request_samples(session, self._scene)
        self._recording = BakeRecording(session, self._frames)
        fields = (each for each in authored_values.recorded() if not each.block.library)
        self._set_up = {each: each.get() for each in fields}
        with session.stepper.stepping():
            for done, frame in enumerate(self._frames, 1):
                if current_session.state.session is not session:
                    return
                session.seek(frame, camera.from_scene)
                self._recording.note(frame)
                yield done / len(self._frames)
        session.screen.show([], self._scene.frame_current_final)  # At rest, its objects are hidden.
        if (seen_by := self._scene.camera) and seen_by.get(TEMPORARY):
            self._set_up[Field(self._scene, "camera")] = seen_by

    def refusal(self) -> str | None:
        """Return why the recorded run cannot be baked, if it cannot."""
        session = self._session
        if current_session.state.session is not session:
            return "The run was interrupted."
        for uid in [*session.refused, *(running.uid for running in session.assets)]:
            for each in session.diagnostics(uid):
                if each.severity == "error":
                    return each.plain_text()
        given = {each.block for each in authored_values.recorded() if each.attribute in LOOKS}
        blocks = [each.block for each in (*self._recording.shown, *self._recording.poses)]
        blocks += (each for each in shown_objects(self._scene) if each in given)
        if linked := next((each for each in blocks if each.library), None):
            return f"{linked.name} is linked, and cannot take keyframes. Make it local first."
        return None

    @gc_pause.paused()
    def write(self) -> int:
        """Replace the scene's bake by the recorded run. Return the number of keyed properties."""
        tweaks, copies = timeline_tweaks.keyed_values(), self._keep_copies()
        bake_records.remove(self._scene)
        current_session.end()
        ProgramSource(self._scene).settings.follow_timeline = False
        with bake_records.aside():
            self._writer = BakeWriter(self._scene)
            self._actions: dict[tuple[ID, str], ActionWriter] = {}
            for each in copies:
                self._adopt(each)
            played = self._hold_set_up()
            tracks = self._tracks() | self._hide_instancers(copies)
            count = sum(self._key_spawned(*each) for each in self._recording.spawned.items())
            self._key(tracks, self._frames)
            self._remember_unkeyed()
            overruled = {key: action for key, action in self._hiding.items() if key not in played}
            played |= overruled
            for owner in dict.fromkeys([*played, *self._actions]):
                baked = self._actions[owner].finish() if owner in self._actions else None
                self._writer.animate(*owner, baked, played.get(owner), owner in overruled)
        timeline_tweaks.evaluate_frame(self._scene, tweaks)
        return count + len(tracks)

    def _keep_copies(self) -> list[ID]:
        """Let the session's copies of materials, lights and instances outlast it."""
        spawned = {block for each in self._session.assets for block in each.spawns.objects()}
        kinds = (*authored_values.HOLDERS, "collections")
        blocks = (each for kind in kinds for each in getattr(bpy.data, kind))
        copies = [each for each in blocks if each.get(TEMPORARY) and each not in spawned]
        for each in copies:
            del each[TEMPORARY]
        # The session also gives copies to the objects of the bake that is about to be removed.
        self._set_up = {f: v for f, v in self._set_up.items() if not bake_records.owns(f.block)}
        return copies

    def _adopt(self, block: ID) -> None:
        self._writer.own(block)
        if not isinstance(block, Object):
            return
        if self._scene not in block.users_scene and block.type != "CAMERA":
            block.use_fake_user = True  # Only a modifier reads it, which does not keep it.
        else:
            self._writer.place(block)
            block.hide_select = False

    def _hold_set_up(self) -> dict[tuple[ID, str], Action]:
        """Keep what playing held throughout. Return the played Actions that are assigned."""
        played = {}
        for field, value in self._set_up.items():
            if field.attribute == "action":
                played[field.block, field.path.rpartition(".")[0]] = field.get()
            elif field.attribute == "use_tweak_mode":
                field.set(False)  # For good, since no Action can be assigned in it.
            elif field.attribute == "instance_type":
                # Hidden, it is still an instance, and its behaviours are still found.
                self._recording.shown.pop(Field(field.block, "hide_render"), None)
                for name in HIDING:
                    self._writer.set(Field(field.block, name), True)
            else:
                self._writer.set(field, value)
        return played

    def _remember_unkeyed(self) -> None:
        """Keep the values whose curves are off. Those play whenever the bake is set aside."""
        off = (each.block for each in self._set_up if each.attribute in ("action", "mute"))
        for block in dict.fromkeys(off):
            for start, data in animation_data_of(block):
                owner = start.rpartition(".")[0]
                baked = self._actions.get((block, owner))
                for path in sorted(_paths_of(data).difference(baked.paths if baked else ())):
                    holder, _, name = f"{owner}.{path}".lstrip(".").rpartition(".")
                    with suppress(*GONE, TypeError):  # Not every curve has a plain property.
                        (field := Field(block, name, path=holder)).get()
                        self._writer.remember(field)

    def _tracks(self) -> Tracks:
        """Return what has to be keyed. What cannot be is replaced by something that can."""
        tracks, slots = Tracks(), defaultdict[Object, Tracks](dict)
        for field, values in self._recording.tracks():
            if isinstance(field, OutlinerEye):
                self._writer.set(field, False)
                if not field.block.hide_viewport:
                    tracks[Field(field.block, "hide_viewport")] = values
            elif field.attribute in UNKEYED:
                self._writer.set(field, max(values, key=abs))
            elif field.attribute == "material":
                slots[field.block][field] = values
            elif field.attribute != "link":
                tracks[field] = values
        for each, materials in slots.items():
            self._add_looks(each, materials, tracks)
        return tracks

    def _hide_instancers(self, copies: list[ID]) -> Tracks:
        """Keep instancers hidden whose animation would show them. A twin goes on hiding copies."""
        instancers = {each.block for each in self._set_up if each.attribute == "instance_type"}
        curves = (c for each in copies for _, c in drivers_of(each) if c.data_path in HIDING)
        targets = [each.target for curve in curves for each in inputs_of(curve)]
        tracks = Tracks()
        for original in instancers.intersection(each.id for each in targets):
            twin = original.copy()
            clear_own_data(twin)
            twin.instance_type, twin.instance_collection = "NONE", None
            self._writer.collection().objects.link(twin)
            self._writer.own(twin)
            for target in (each for each in targets if each.id == original):
                target.id = twin
            for path, curve in drivers_of(original):
                if curve.data_path in HIDING:
                    self._writer.set(Field(original, "mute", path=path), True)
            for field in (Field(original, name) for name in HIDING):
                tracks[field] = [True] * len(self._frames)
                if fcurves.curves_of(field):
                    self._hiding[original, ""] = original.animation_data.action
        return tracks

    def _add_looks(self, original: Object, materials: Tracks, tracks: Tracks) -> None:
        """Show a copy in an object's place, at the frames at which it has other materials."""
        looks = list(zip(*materials.values(), strict=True))
        shown = {tuple(each.get() for each in materials): original}
        hidden = {}
        for field in (Field(original, name) for name in HIDING):
            source = _take_driver(field) if bake_records.owns(original) else field
            curves = fcurves.curves_of(source)
            frames = map(self._clock.keyed_frame, self._frames)
            keyed = (fcurves.evaluate(source, curves, frame) for frame in frames)
            hidden[field.attribute] = tracks.get(field) or list(keyed)
            if curves and source == field:
                self._hiding[original, ""] = field.block.animation_data.action
        for look in (each for each in looks if each not in shown):
            copy = shown[look] = self._plain_copy(original)
            copy.parent, copy.parent_type = original, "OBJECT"
            copy.delta_location = copy.delta_rotation_euler = (0, 0, 0)
            copy.delta_rotation_quaternion, copy.delta_scale = (1, 0, 0, 0), (1, 1, 1)
            copy.matrix_parent_inverse = copy.matrix_basis = Matrix()
            self._writer.put_beside_parent(copy)
            _follow_animation(copy, original)
            for field, material in zip(materials, look, strict=True):
                slot = field._replace(block=copy).owner()
                slot.link, slot.material = "OBJECT", material
        for own, each in shown.items():
            for name, values in hidden.items():
                pairs = zip(values, looks, strict=True)
                tracks[Field(each, name)] = [is_hidden or look != own for is_hidden, look in pairs]

    def _key_spawned(self, spawned: SpawnedCopy, poses: ByFrame) -> int:
        """Make a spawned instance an object, which is hidden before and after its time."""
        family = copy_family(family_of(spawned.original), self._writer.collection())
        block = family[0]
        for each in family:
            self._writer.own(each)
        block.rotation_mode = "QUATERNION"
        tracks = zip(POSE, zip(*poses.values(), strict=True), strict=True)
        self._key({Field(block, name): values for name, values in tracks}, list(poses))
        is_absent = [frame not in poses for frame in self._frames]
        self._key({Field(e, name): is_absent for e in family for name in HIDING}, self._frames)
        return len(POSE) + len(HIDING) * len(family)

    def _plain_copy(self, original: Object) -> Object:
        copy: Object = plain_copy(original, self._writer.collection())
        self._writer.own(copy)
        return copy

    def _key(self, tracks: Tracks, playheads: Sequence[int]) -> None:
        frames = list(map(self._clock.keyed_frame, playheads))
        # Blender keeps Actions sorted, and searches for a new one's place from the end.
        by_name = sorted(tracks.items(), key=lambda each: each[0].block.name.lower())
        for field, keys in keyframes(dict(by_name), frames):
            holder = field.owner()
            animated = holder.id_data
            owner = (field.block, "node_tree") if animated.is_embedded_data else (animated, "")
            if (writer := self._actions.get(owner)) is None:
                writer = self._actions[owner] = ActionWriter(animated, f"{owner[0].name} Bake")
                self._writer.own(writer.action)
            self._writer.remember(field)
            writer.key(holder.path_from_id(field.attribute), keys)


def _take_driver(field: Field) -> Field:
    """Remove the driver by which a copy hides with its instancer, and return what it has read."""
    for _, curve in drivers_of(field.block):
        read = [(each.block, each.path) for each in inputs_of(curve)]
        if curve.data_path == field.attribute and [path for _, path in read] == [field.attribute]:
            field.block.driver_remove(field.attribute)
            return field._replace(block=read[0][0])
    return field


def _paths_of(data: AnimData) -> set[str]:
    """Return the data paths that some animation data has curves for."""
    strips = (strip for track in data.nla_tracks for strip in track.strips)
    users: list[fcurves.ActionUser] = [data, *strips]
    keyed = (curve for user in users for curve in fcurves.action_curves(user) or ())
    return {each.data_path for each in (*keyed, *data.drivers)}


def _follow_animation(copy: Object, original: Object) -> None:
    """Drive what the user has animated in an object's modifiers, on a copy without animation."""
    drivers = (curve for _, curve in drivers_of(original))
    keyed = (
        c for user in fcurves.action_users(original) for c in fcurves.action_curves(user) or ()
    )
    for path, index in sorted({(each.data_path, each.array_index) for each in (*keyed, *drivers)}):
        with suppress(TypeError, ValueError):  # The modifier may be gone.
            if path.startswith("modifiers["):
                is_array = hasattr(original.path_resolve(path), "__getitem__")
                curve: Any = copy.driver_add(path, index if is_array else -1)
                curve.driver.type, target = "SUM", curve.driver.variables.new().targets[0]
                target.id, target.data_path = original, f"{path}[{index}]" if is_array else path


def remove_bake(scene: Scene) -> None:
    """Put a scene back as it was before its bake."""
    tweaks = timeline_tweaks.keyed_values()
    current_session.end()
    bake_records.remove(scene)
    bake_records.put_back()
    timeline_tweaks.evaluate_frame(scene, tweaks)
