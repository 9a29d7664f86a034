"""The plainest scene objects, for a graph that comes without a scene."""

from copy import deepcopy

from ...scene.model import ANIMATIONS, NODES
from .document import Json
from .exporting.ordering import array_at
from .properties import UNSAMPLED
from .references import CAMERAS, LIGHTS, MATERIALS

STAND_INS: dict[str, Json] = {
    NODES: {},
    ANIMATIONS: {UNSAMPLED: True},
    MATERIALS: {"pbrMetallicRoughness": {}},
    LIGHTS: {"type": "point"},
    CAMERAS: {"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}},
}


def add_stand_in(root: Json, collection: str) -> Json:
    """Append a stand-in to one of a document's collections, and return it."""
    item = deepcopy(STAND_INS[collection])
    array_at(root, collection).append(item)
    return item
