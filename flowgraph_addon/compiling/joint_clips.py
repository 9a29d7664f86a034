"""Samples together the Actions that act on one object, such as a rig's and its IK target's.

A file's animation sets a pose outright, so two of them cannot each add a part to it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from bpy.types import ID, Object

from ...core.authoring.model import Instance
from ...core.scene.model import ANIMATIONS
from .followers import Followers
from .scene_mapper import Clip, SceneMapper

APART = "the combined effect of Actions that start separately"


def join_clips(mapper: SceneMapper, simultaneous: Iterable[list[str]], found: Followers) -> None:
    """Give each clip the Actions of those that always play with it, and act on the same objects.

    `simultaneous` has groups of pointers to animations.
    """
    own = {i: clip for i, clip in mapper.clips.items() if not mapper.map.animations[i].is_imported}
    by_pointer = {f"{ANIMATIONS}/{index}": clip for index, clip in own.items()}
    for group in simultaneous:
        for clips in _overlapping([by_pointer[each] for each in group if each in by_pointer]):
            users = {block: each for clip in clips for block, each in clip.users.items()}
            followers = list(dict.fromkeys(each for clip in clips for each in clip.followers))
            for clip in clips if len(users) == sum(len(e.users) for e in clips) else ():
                clip.users, clip.followers = users, followers
    for (_, block), clips in _by_follower(own.values()).items():
        first, *others = (clip.users.keys() for clip in clips)
        if isinstance(block, Object) and any(map(first.isdisjoint, others)):
            found.left_out.setdefault(block.session_uid, APART)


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
