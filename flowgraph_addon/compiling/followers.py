"""Finds what follows the things that a graph changes, through constraints and drivers.

A file has neither. So an Action is sampled with all that follows it, and while a graph plays, those
constraints and drivers are off.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from bpy.types import ID, FCurve, Object

from ...core.authoring.model import Instance
from ...core.formats.gltf.references import MATERIALS, OWNER
from ...core.scene.model import NODES
from ...core.scene_usage import ANY
from ..bindings import fcurves
from ..scene_map import dependencies
from ..scene_map.coordinates import TOLERANCE
from ..scene_map.dependency_graph import Dependencies
from ..scene_map.model import Place, Role
from ..scene_map.modifier_sources import Space
from .scene_mapper import Clip, SceneMapper
from .skinning import plain_skinning
from .unplayed_curves import is_beside_shape

LOOSE = "a skin that moves apart from its armature"
Changed = dict[ID, bool]
"""Some data-blocks that change, each with whether it is an object whose own transform does."""


@dataclass
class Followers:
    """What has to be sampled and held still in one program."""

    constrained: dict[int, None] = field(default_factory=dict)
    """The nodes whose pose is Blender's evaluated one, and not just their own transform."""
    frozen: dict[int, None] = field(default_factory=dict)
    """Those of them that the graph may move, directly or not."""
    drivers: dict[tuple[Instance, int, str], None] = field(default_factory=dict)
    """The drivers to mute: where their data-block is, its id, and their path."""
    modified: dict[tuple[Instance, int], None] = field(default_factory=dict)
    """The objects whose modifiers read something that may change: where they are, and ids."""
    skins: dict[tuple[Instance, int], None] = field(default_factory=dict)
    """The objects whose armatures may change their pose: where they are, and their ids."""
    loose_skins: dict[tuple[Instance, int], None] = field(default_factory=dict)
    """Those of them that may move otherwise than their armatures do."""
    left_out: dict[int, str] = field(default_factory=dict)
    """By object: something of its own that a file cannot have, such as Bendy Bones."""
    unfollowed: dict[int, str] = field(default_factory=dict)
    """By object: the name of something that it follows in Blender, but cannot in a file."""

    @property
    def holds_shapes(self) -> bool:
        """Whether some surface may keep a shape in a file that it would not keep in Blender."""
        return bool(self.modified or self.loose_skins or self.unfollowed)


def find_followers(mapper: SceneMapper, written: Iterable[str]) -> Followers:
    """Map all that follows a program's Actions, or the properties that its nodes write."""
    found, evaluated = Followers(), set[Place]()
    unscaled = {each.place for each in mapper.map.nodes if each.stretch}
    for clip in mapper.clips.values():
        keyed = {block: _keys_transform(each) for block, each in clip.users.items()}
        clip.followers = _follow(mapper, clip.instance, keyed, found)
        clip.followers += _with_indirect_keys(clip)
        others = (each for each in clip.users if each not in clip.followers) if unscaled else ()
        clip.followers += [e for e in others if Place(clip.instance, e.session_uid) in unscaled]
        objects = (each for each in clip.followers if isinstance(each, Object))
        evaluated.update(Place(clip.instance, each.session_uid) for each in objects)
    for instance, blocks in _written_blocks(mapper, written).items():
        reach = mapper.scopes[instance].reach(blocks)
        for each in _follow(mapper, instance, blocks, found):
            sources = dependencies.sources_of(each).intersection(reach) - {each}
            evaluated.add(Place(instance, each.session_uid))
            if sources and isinstance(each, Object):
                found.unfollowed[each.session_uid] = min(source.name for source in sources)
    found.modified.update(dict.fromkeys(_showing_restyled(mapper)))
    evaluated.update(unscaled)
    rigs: dict[int, bool] = {}
    for index, node in enumerate(mapper.map.nodes):
        if each := mapper.scopes.blocks.get(node.carrier):
            if node.bone and node.carrier not in rigs:
                rigs[node.carrier] = dependencies.is_rig_plain(each)
            is_plain = rigs[node.carrier] if node.bone else dependencies.is_object_plain(each)
            is_moved = bool(evaluated) and Place(node.instance, node.carrier) in evaluated
            if is_moved or not is_plain:
                found.constrained[index] = None
                mapper.document.split_matrix(index)
            if is_moved:
                found.frozen[index] = None
    return found


def _follow(mapper: SceneMapper, instance: Instance, blocks: Changed, found: Followers) -> list[ID]:
    """Map and return what, among some data-blocks and all that they change, is not plain.

    A camera that the graph does not name is left to follow: a viewer has its own.
    """
    scope, followers = mapper.scopes[instance], []
    reach = scope.reach(blocks)
    _note_shapes(scope, instance, reach, blocks, found)
    _note_skins(scope, instance, reach, blocks, found)
    for block in reach:
        drivers = [
            path
            for path, curve in dependencies.drivers_of(block)
            if not dependencies.driver_sources(curve).isdisjoint(reach)
        ]
        if isinstance(block, Object):
            is_plain = dependencies.is_object_plain(block) and dependencies.is_rig_plain(block)
            if is_plain and dependencies.is_offset_fixed(block) and not drivers:
                continue
            is_mapped = Place(instance, block.session_uid) in mapper.map.places
            if not (is_mapped or (block in scope.present and scope.is_seen(block))):
                continue
            drivers += dependencies.transform_drivers(block)
            drivers += dependencies.transform_drivers(block, of_bones=True)
        elif dependencies.sources_of(block).isdisjoint(reach):
            continue
        mapper.include(block, instance)
        followers.append(block)
        found.drivers.update({(instance, block.session_uid, path): None for path in drivers})
    return followers


def _note_shapes(
    scope: Dependencies,
    instance: Instance,
    reach: Collection[ID],
    changed: Changed,
    found: Followers,
) -> None:
    """Note the objects that some changes would reshape through their modifiers or drivers."""
    for owner, name in _with_driven_shapes(scope, reach):
        found.unfollowed.setdefault(owner.session_uid, name)
    for owner, sources in scope.shaped_by.items():
        read = ((each, source.space) for source in sources for each in source.objects)
        if cause := next((e for e, s in read if _reshapes(owner, e, s, reach, changed)), None):
            found.modified[instance, owner.session_uid] = None
            if cause != owner:
                found.unfollowed.setdefault(owner.session_uid, cause.name)


def _note_skins(
    scope: Dependencies,
    instance: Instance,
    reach: Collection[ID],
    changed: Changed,
    found: Followers,
) -> None:
    """Note the skins that some changes pose, or move apart from their armatures."""
    for rig, skins in scope.skins.items():
        for skin in skins if rig in reach else filter(reach.__contains__, skins):
            key = instance, skin.session_uid
            if rig in scope.present and _is_loose(skin, rig, reach, changed):
                found.loose_skins[key] = None
            if key in found.loose_skins or _is_posed(rig, reach, changed):
                found.skins[key] = None
                names = [what for _, what in plain_skinning(skin)]
                if names := names + [LOOSE] * (key in found.loose_skins):
                    found.left_out[skin.session_uid] = ", ".join(dict.fromkeys(names))


def _with_driven_shapes(scope: Dependencies, reach: Collection[ID]) -> Iterator[tuple[Object, str]]:
    """Yield each object that drivers would reshape, with the name of what those follow."""
    for block in reach:
        paths = [curve.data_path for _, curve in dependencies.drivers_of(block)]
        if isinstance(block, Object):
            owners = [block] if any(each.startswith("modifiers[") for each in paths) else []
        elif block.id_type in ("MESH", "CURVE") and not all(map(is_beside_shape, paths)):
            owners = scope.users.get(block, [])
        else:
            owners = scope.modifier_users.get(block, [])
        read = dependencies.needed_by(dependencies.sources_of(block)) if owners else ()
        leaders = (each for each in read if each in reach and each.id_type != "NODETREE")
        if name := min((each.name for each in leaders), default=""):
            yield from ((each, name) for each in owners)


def _showing_restyled(mapper: SceneMapper) -> Iterator[tuple[Instance, int]]:
    """Yield the objects that instance one which gets materials of its own, with where they are."""
    nodes, restyled = mapper.map.nodes, defaultdict[Instance, set[int]](set)
    users = [user for each in mapper.map.members[MATERIALS] for user in each.users]
    looks = (mapper.document.parents[i] for i, e in enumerate(nodes) if e.role is Role.VARIANT)
    for node in (nodes[index] for index in (*users, *looks) if index is not None):
        restyled[node.instance].update(node.parts)
    for instance, uids in restyled.items():
        for owner, sources in mapper.scopes[instance].shaped_by.items():
            shown = (one for each in sources if each.may_instance for one in each.objects)
            if any(each != owner and each.session_uid in uids for each in shown):
                yield instance, owner.session_uid


def _reshapes(
    owner: Object, source: Object, space: Space, reach: Collection[ID], changed: Collection[ID]
) -> bool:
    """Whether some changes alter what an object's modifier reads of another object."""
    if space is Space.WORLD and source in reach:
        return True
    if space is Space.OWN and _mover(source, reach, changed) == source:
        return True
    # Two that are reached only through a common parent move as one.
    if space is Space.RELATIVE and _mover(source, reach, changed) != _mover(owner, reach, changed):
        return True
    if source == owner or dependencies.rigs_of(owner):
        return False
    rigs = (each for each in (source, *dependencies.rigs_of(source)) if each.pose)
    is_posed = any(_is_posed(each, reach, changed) for each in rigs)
    shape = source.data if source.type == "CAMERA" else getattr(source.data, "shape_keys", None)
    return is_posed or shape in reach


def _is_posed(rig: Object, reach: Collection[ID], changed: Collection[ID]) -> bool:
    """Whether an armature's bones may move, and not just the whole of it with a parent."""
    return rig in changed or (rig in reach and bool(dependencies.sources_of(rig)))


def _is_loose(skin: Object, rig: Object, reach: Collection[ID], changed: Changed) -> bool:
    """Whether some changes move a skin or its armature, but not both as one."""

    def mover(each: Object | None) -> Object | None:
        while each and each in reach and not changed.get(each):
            hangs_on_part = each.parent in reach and each.parent_type not in ("OBJECT", "ARMATURE")
            if hangs_on_part or each.constraints or dependencies.transform_drivers(each):
                break
            each = each.parent
        return each if each in reach else None

    modifier = dependencies.skin_modifier(skin)
    return bool(modifier and modifier.object == rig) and mover(skin) != mover(rig)


def _mover(each: Object, reach: Collection[ID], changed: Collection[ID]) -> Object | None:
    """Return the object that another is fixed to: itself or an ancestor. None if it stays."""
    while each in reach and each.parent and each not in changed:
        if each.parent_type != "OBJECT" or dependencies.sources_of(each):
            break
        each = each.parent
    return each if each in reach else None


def _keys_transform(assignment: fcurves.Assignment) -> bool:
    paths = (each.data_path for each in fcurves.action_curves(assignment) or ())
    return any(each.startswith(("location", "rotation_", "scale", "delta_")) for each in paths)


def _with_indirect_keys(clip: Clip) -> list[ID]:
    """Return the users of an Action whose curves do not simply give their nodes' transforms."""
    return [
        block
        for block, assignment in clip.users.items()
        if block not in clip.followers
        if fcurves.blends_with_strips(block, assignment.action)
        or any(_is_indirect(each, block) for each in fcurves.action_curves(assignment) or ())
    ]


def _is_indirect(curve: FCurve, block: ID) -> bool:
    """Whether a curve sets a delta or a rotation mode, or moves a connected bone in vain."""
    owner, _, name = curve.data_path.rpartition(".")
    if name != "location" or not owner.startswith("pose.bones["):
        return curve.data_path.startswith("delta_") or name == "rotation_mode"
    try:
        is_connected = block.path_resolve(f"{owner}.bone.use_connect")
    except ValueError:
        return False
    heights = (each.co.y for each in curve.keyframe_points)
    return bool(is_connected and (curve.modifiers or any(abs(y) > TOLERANCE for y in heights)))


def _written_blocks(mapper: SceneMapper, written: Iterable[str]) -> dict[Instance, Changed]:
    """Return the data-blocks that hold some pointers' properties, by the instance they are in."""
    found: dict[Instance, Changed] = {}
    scene_map = mapper.map
    for pointer in written:
        match = OWNER.match(pointer)
        if match is None or "/extensions/KHR_node_" in pointer:
            continue
        items = scene_map.nodes if match[1] == NODES else scene_map.members.get(match[1], [])
        chosen = range(len(items)) if match[2] == ANY else [int(match[2])]
        for index in (each for each in chosen if each < len(items)):
            if match[1] == NODES:
                node = scene_map.nodes[index]
                instance = node.instance
                uids = node.shape_keys if "/weights" in pointer else [node.carrier]
                moves = not (node.bone or "/weights" in pointer)
            else:
                instance, uids = scene_map.instance, scene_map.members[match[1]][index].blocks
                moves = False
            own = found.setdefault(instance, {})
            own |= {each: moves or own.get(each, False) for each in mapper.scopes.blocks.all(uids)}
    return found
