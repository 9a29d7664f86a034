"""Has the Actions that a graph starts together play as they do on the timeline.

They keep their spacing in time. Those that act on one object, such as a rig's and its IK target's,
are sampled as one, since a file's animations cannot each add a part to a pose.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import starmap

from bpy.types import ID, Object

from ...core.authoring.model import Instance
from ...core.authoring.simultaneous import Simultaneous
from ...core.scene.model import ANIMATIONS
from ..bindings.fcurves import Assignment
from ..scene_map.dependencies import animation_data_of
from .followers import Followers
from .scene_mapper import Clip, SceneMapper

APART = "the combined effect of Actions that start separately"


def join_clips(mapper: SceneMapper, simultaneous: Iterable[Simultaneous], found: Followers) -> None:
    """Give each clip the Actions of those that always play with it, and act on the same objects."""
    own = {i: clip for i, clip in mapper.clips.items() if not mapper.map.animations[i].is_imported}
    by_pointer = {f"{ANIMATIONS}/{index}": clip for index, clip in own.items()}
    for group in simultaneous:
        together = [by_pointer[each] for each in group.pointers if each in by_pointer]
        if not group.loops:
            _keep_spacing(together)
        for clips in _overlapping(together):
            users = {block: each for clip in clips for block, each in clip.users.items()}
            followers = list(dict.fromkeys(each for clip in clips for each in clip.followers))
            for clip in clips if len(users) == sum(len(e.users) for e in clips) else ():
                clip.users, clip.followers = users, followers
    for (_, block), clips in _by_follower(own.values()).items():
        first, *others = (clip.users.keys() for clip in clips)
        if isinstance(block, Object) and any(map(first.isdisjoint, others)):
            found.left_out.setdefault(block.session_uid, APART)


def _keep_spacing(clips: list[Clip]) -> None:
    """Give assigned Actions one range of frames, if they begin on different ones."""
    assigned = [each for each in clips if all(starmap(_is_assigned, each.users.items()))]
    actions = {user.action for each in assigned for user in each.users.values()}
    ranges = [each.curve_frame_range[:] for each in actions]
    if len(firsts := {first for first, _ in ranges}) > 1:
        frames = min(firsts), max(last for _, last in ranges)
        for each in assigned:
            each.frames = frames


def _is_assigned(block: ID, user: Assignment) -> bool:
    """Whether the timeline plays all of an Action on a data-block, at the frames of its keys."""
    own = (data.action for _, data in animation_data_of(block))
    return user.action in own and not user.action.use_frame_range


def _by_follower(clips: Collection[Clip]) -> dict[tuple[Instance, ID], list[Clip]]:
    """Return, by instance and follower, the clips that it follows or is keyed in."""
    found: dict[tuple[Instance, ID], list[Clip]] = defaultdict(list)
    for clip in clips:
        for block in clip.followers:
            found[clip.instance, block].append(clip)
    for clip in clips if found else ():
        for block in (each for each in clip.users if each not in clip.followers):
            found.get((clip.instance, block), []).append(clip)
    return found


def _overlapping(clips: list[Clip]) -> list[list[Clip]]:
    """Return the groups of some clips that are connected by what follows them."""
    groups: dict[Clip, list[Clip]] = {}
    for sharing in _by_follower(clips).values():
        joined = list(dict.fromkeys(e for clip in sharing for e in groups.get(clip, [clip])))
        groups |= dict.fromkeys(joined, joined)
    return [group for clip, group in groups.items() if clip is group[0] and len(group) > 1]
