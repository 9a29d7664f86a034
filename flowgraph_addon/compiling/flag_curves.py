"""Gives a played Action the channels of the Selectable and Hoverable flags that it keys."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from bpy.types import ID

from ...core.formats.gltf.keyframes import Keyframes
from ...core.formats.gltf.properties import FLAGS
from ...core.scene.model import HOVERABLE, NODES, SELECTABLE
from ..bindings import fcurves
from ..bindings.fields import GONE
from ..scene_map.model import Role
from ..storage import flag_keys
from .curve_keys import Timing
from .scene_mapper import SceneMapper


def flag_channels(
    mapper: SceneMapper,
    owners: Iterable[str],
    users: Mapping[ID, fcurves.Assignment],
    timing: Timing,
) -> Iterator[tuple[str, Keyframes]]:
    """Yield the pointer and keys of each such flag of some nodes. Drivers see to Visible."""
    for owner in (each for each in owners if each.startswith(NODES)):
        index = int(owner.rpartition("/")[2])
        if mapper.map.nodes[index].role is not Role.OWN:
            continue
        try:
            holder = mapper.nodes.holder(index)
        except GONE:  # An imported bone may have been deleted.
            continue
        for flag in (SELECTABLE, HOVERABLE):
            if curve := flag_keys.curve_of(holder, flag, users.get(flag_keys.object_of(holder))):
                keyed = [frame for frame, _ in flag_keys.steps_of(curve)]
                frames = np.unique(np.clip(keyed, timing.first, timing.last))
                values = np.array([curve.evaluate(each) > 0.5 for each in frames])
                pointer = f"{owner}/extensions/{FLAGS[flag]}/{flag}"
                yield pointer, Keyframes(timing.seconds(frames), values, "STEP")
