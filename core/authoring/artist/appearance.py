"""Nodes that change how an object looks, and whether it can be clicked."""

from ...formats.gltf.properties import FLAGS, LIGHTS_PATH
from ...scene.model import HOVERABLE, SELECTABLE, VISIBLE
from ...values import BOOL, FLOAT, FLOAT3, FLOAT4
from ..definition import Category, NodeSetting
from ..expansion import Expansion
from ..model import COLOUR, MATERIAL
from ..tables import VariantSwitch
from ..terms import Term, literal
from .defining import DONE, FADE, IN, OUT, SELF, artist_node, change, choice, duration, socket

SCENE = Category.SCENE
FLAG_PATHS = {flag: f"nodes/extensions/{extension}/{flag}" for flag, extension in FLAGS.items()}
COLOURS = {
    "BASE_COLOUR": ("pbrMetallicRoughness/baseColorFactor", FLOAT4),
    "EMISSION": ("emissiveFactor", FLOAT3),
}
COLOUR_SETTINGS = {
    "property": choice(
        "Property",
        "Which colour of the materials",
        BASE_COLOUR="The colour of the surface, which tints any texture",
        EMISSION="The colour that it glows with",
    ),
    **FADE,
}


@artist_node(
    "showOrHide",
    "Show or Hide",
    SCENE,
    [IN, SELF],
    [OUT],
    {
        "mode": choice(
            "Mode",
            "What happens to the object",
            TOGGLE="Show it if it is hidden, and otherwise hide it",
            SHOW="Make it visible",
            HIDE="Make it invisible",
        )
    },
    "visibility, visible, invisible, appear, disappear, reveal",
)
def show_or_hide(x: Expansion) -> None:
    """Shows or hides an object and its children."""
    node, mode, path = x.object(), x.settings["mode"], FLAG_PATHS[VISIBLE]
    value = x.math("not", x.read(node, path, BOOL)) if mode == "TOGGLE" else mode == "SHOW"
    x.chain([x.pointer("set", node, path, BOOL, value=value)], "out")


@artist_node(
    "setClickable",
    "Set Clickable",
    SCENE,
    [IN, SELF, socket("clickable", BOOL)],
    [OUT],
    {"hover": NodeSetting("Hover Too", "Do the same for hovering", True, is_advanced=True)},
    "selectable, hoverable, enable, disable, lock, interactive",
)
def set_clickable(x: Expansion) -> None:
    """Decides whether an object and its children react to the pointer."""
    node, value = x.object(), x.input("clickable")
    flags = (SELECTABLE, HOVERABLE) if x.settings["hover"] else (SELECTABLE,)
    x.chain([x.pointer("set", node, FLAG_PATHS[each], BOOL, value=value) for each in flags], "out")


def _materials(x: Expansion) -> list[Term]:
    return [literal(f"/materials/{each}") for each in x.scene.own_materials(x.target(), x.within)]


@artist_node(
    "setColour",
    "Set Colour",
    SCENE,
    [IN, SELF, socket("colour", COLOUR, (1.0, 0.5, 0.0, 1.0)), duration()],
    [OUT, DONE],
    COLOUR_SETTINGS,
    "color, material, tint, highlight, glow, emission, paint, fade",
)
def set_colour(x: Expansion) -> None:
    """Changes the colour of one object, even if others share its materials."""
    path, type_ = COLOURS[x.settings["property"]]
    value = x.input_as("colour", type_)
    change(x, [(material, f"materials/{path}", value) for material in _materials(x)])


@artist_node(
    "resetColour",
    "Reset Colour",
    SCENE,
    [IN, SELF, duration()],
    [OUT, DONE],
    COLOUR_SETTINGS,
    "color, material, restore, original, unhighlight",
    reads_authored=True,
)
def reset_colour(x: Expansion) -> None:
    """Gives an object back the colour that it had when play began."""
    path, type_ = COLOURS[x.settings["property"]]
    writes = [
        (each, f"materials/{path}", x.authored(f"{each.constant}/{path}", type_))
        for each in _materials(x)
    ]
    change(x, writes)


@artist_node(
    "switchMaterial",
    "Switch Material",
    SCENE,
    [IN, SELF, socket("material", MATERIAL)],
    [OUT],
    synonyms="set material, swap, variant, texture, skin, configurator",
)
def switch_material(x: Expansion) -> None:
    """Shows an object with another material or, if none is chosen, with its own again."""
    authored, shown = (
        f"/nodes/{x.scene.material_variant(x.target(), material, x.within)}"
        for material in (None, x.optional_target("material"))
    )
    steps = x.sequence(2)
    show = x.pointer("set", literal(shown), FLAG_PATHS[VISIBLE], BOOL, value=True)
    x.enter("in", steps)
    x.leave(steps, "1", show)
    x.leave(show, "out", "out")
    x.context.switches.append(VariantSwitch(steps, authored, shown))


@artist_node(
    "setLight",
    "Set Light",
    SCENE,
    lambda shape: [
        IN,
        SELF,
        socket("power", FLOAT, 10.0)
        if shape.settings["mode"] == "POWER"
        else socket("factor", FLOAT, 1.0),
        duration(),
    ],
    [OUT, DONE],
    {
        "mode": choice(
            "Mode",
            "How the power is given",
            POWER="As in the light's properties",
            FACTOR="As a share of the power that it had when play began: 0 is off, and 1 as it was",
        ),
        **FADE,
    },
    "lamp, power, intensity, brightness, dim, switch on, switch off, reset light",
    reads_authored=True,
)
def set_light(x: Expansion) -> None:
    """Changes the power of a light."""
    index, intensity = x.scene.light(x.target(), x.within)
    light = f"/{LIGHTS_PATH}/{index}"
    if x.settings["mode"] == "POWER":
        value = x.math("mul", x.input("power"), float(intensity))
    else:
        value = x.math("mul", x.input("factor"), x.authored(f"{light}/intensity", FLOAT))
    change(x, [(literal(light), "lights/intensity", value)])


@artist_node(
    "setShapeKey",
    "Set Shape Key",
    SCENE,
    [IN, SELF, socket("value", FLOAT, 1.0), duration()],
    [OUT, DONE],
    {"name": NodeSetting("Shape Key", "The name of the shape key", "Key 1"), **FADE},
    "morph, blend shape, weight, deform",
)
def set_shape_key(x: Expansion) -> None:
    """Changes the value of a shape key."""
    weights, _, key = x.scene.shape_key(x.target(), x.settings["name"], x.within).rpartition("/")
    change(x, [(literal(weights), f"weights/{key}", x.input("value"))])
