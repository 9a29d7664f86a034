"""An index of some objects, which answers what a change to one of them reaches."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from bpy.types import ID, Object

from .dependencies import data_of, parent_and_sources, rigs_of, sources_of
from .modifier_sources import ModifierSource, ModifierSources

MODIFIER_DATA = ("node_group", "texture")


class Dependencies:
    """The dependencies among some objects and their data."""

    def __init__(
        self, objects: Iterable[Object], shared: Callable[[], Iterable[ID]] = tuple
    ) -> None:
        """`shared` returns what other objects are made from, which is to count as well."""
        self.objects, self._shared = list(objects), shared

    @cached_property
    def present(self) -> set[Object]:
        return set(self.objects)

    @cached_property
    def children(self) -> dict[Object | None, list[Object]]:
        """By its nearest present ancestor, each object. None has the top ones."""
        found = defaultdict(list)
        for each in self.objects:
            found[self.attachment(each).parent].append(each)
        return found

    def attachment(self, each: Object) -> Object:
        """Return an object, or else the last of its absent parents, such as deleted ones.

        So the result's parent is present, or None.
        """
        while each.parent and each.parent not in self.present:
            each = each.parent
        return each

    @cached_property
    def users(self) -> dict[ID, list[Object]]:
        """The objects that have each material, light, camera, mesh or set of shape keys."""
        found = defaultdict(list)
        for each in self.objects:
            for block in data_of(each):
                found[block].append(each)
        return found

    @cached_property
    def modifier_users(self) -> dict[ID, list[Object]]:
        """The objects whose modifiers have each node group, texture or set of particle settings."""
        found = defaultdict(list)
        for each in (each for each in self.objects if each.modifiers):
            own = (getattr(m, name, None) for m in each.modifiers for name in MODIFIER_DATA)
            for block in filter(None, (*own, *(e.settings for e in each.particle_systems))):
                found[block].append(each)
        return found

    @cached_property
    def shaped_by(self) -> dict[Object, list[ModifierSource]]:
        """For each object whose modifiers read objects, what they read. That may be in no scene."""
        sources = ModifierSources()
        pending = [e for e in self.objects if e.modifiers or e.type in ("CURVE", "FONT")]
        pending += [each for each in self._shared() if isinstance(each, Object)]
        found: dict[Object, list[ModifierSource]] = {}
        for each in pending:
            if each not in found and (own := sources.of(each)):
                found[each] = own
                pending += [e for source in own for e in source.objects if e not in self.present]
        return found

    @cached_property
    def skins(self) -> dict[Object, list[Object]]:
        """The objects that each armature deforms."""
        found = defaultdict(list)
        for each in self.objects:
            if each.parent and each.parent_type == "ARMATURE":
                found[each.parent].append(each)
            for rig in rigs_of(each) if each.modifiers else ():
                found[rig].append(each)
        return found

    def reach(self, blocks: Iterable[ID]) -> dict[ID, None]:
        """Return some data-blocks, and all that a change to them may change."""
        found = dict.fromkeys(blocks)
        pending = list(found)
        for block in pending:
            children = self.children.get(block, ()) if isinstance(block, Object) else ()
            new = [
                each for each in (*children, *self._followers.get(block, ())) if each not in found
            ]
            found.update(dict.fromkeys(new))
            pending += new
        return found

    def is_seen(self, each: Object) -> bool:
        """Whether an object, or one below it, has a surface or gives light."""
        pending = [each]
        for below in pending:
            if below.type not in ("EMPTY", "CAMERA") or below.is_instancer:
                return True
            pending += self.children.get(below, ())
        return False

    @cached_property
    def _followers(self) -> dict[ID, list[ID]]:
        """What reads each data-block. A change may pass through some that are in no scene."""
        found: dict[ID, list[ID]] = defaultdict(list)
        known = dict.fromkeys((*self.objects, *self.users, *self.modifier_users, *self._shared()))
        known |= {e: None for own in self.shaped_by.values() for each in own for e in each.objects}
        pending = list(known)
        for block in pending:
            is_absent = isinstance(block, Object) and block not in self.present
            for source in parent_and_sources(block) if is_absent else sources_of(block):
                found[source].append(block)
                if source not in known and source.id_type != "SCENE":
                    known[source] = None
                    pending.append(source)
        return found
