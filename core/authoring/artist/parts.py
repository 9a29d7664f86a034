"""Nodes that act on each part of a collection, or on each child of Self."""

from ...values import FLOAT, FLOAT3, INT
from ..definition import Category
from ..expansion import Expansion
from ..model import COLLECTION
from ..scene_index import Part, TargetError
from ..terms import literal
from .appearance import show
from .axes import for_node, gltf_offset
from .defining import DONE, FADE, IN, OUT, artist_node, change, duration, socket
from .transforms import TRANSLATION

PARTS = socket("collection", COLLECTION)


def _parts(x: Expansion) -> list[Part]:
    if whole := x.optional_target("collection") or x.context.use.owner:
        return x.scene.parts(whole, x.within)
    raise TargetError("No collection is chosen, and a behaviour of the scene has no children.")


@artist_node(
    "showOnly",
    "Show Only",
    Category.SCENE,
    [IN, PARTS, socket("index", INT)],
    [OUT],
    synonyms="one of many, swap, option, alternative, choose, configurator",
    reads_authored=True,
)
def show_only(x: Expansion) -> None:
    """Shows one part, counted from 0 by name and round again. Clicks go through the others."""
    parts = _parts(x)
    count = len(parts)
    index = x.math("rem", x.math("add", x.math("rem", x.input("index"), count), count), count)
    nodes = (literal(f"/nodes/{x.scene.node(each.target, x.within)}") for each in parts)
    steps = (show(x, node, x.math("eq", index, place), True) for place, node in enumerate(nodes))
    x.chain([each for step in steps for each in step], "out")


@artist_node(
    "explode",
    "Explode",
    Category.SCENE,
    [IN, PARTS, socket("amount", FLOAT, 1.0), duration(1.0)],
    [OUT, DONE],
    FADE,
    "exploded view, spread, take apart, assemble",
    reads_authored=True,
)
def explode(x: Expansion) -> None:
    """Moves parts away from their middle. Amount 1 doubles their distance, and 0 puts them back."""
    amount, writes = x.input("amount"), {}
    factor = x.math("combine3", amount, amount, amount)
    for target, offset in _parts(x):
        node = literal(f"/nodes/{x.scene.placing_node(target, x.within)}")
        way = x.math("mul", for_node(x, node, gltf_offset, literal(offset)), factor)
        start = x.authored(f"{node.constant}/translation", FLOAT3)
        writes[node.constant] = node, TRANSLATION, x.math("add", start, way)
    change(x, list(writes.values()))
