"""Nodes that change how an object looks, and whether it can be clicked."""

from ...formats.gltf.properties import FLAGS, LIGHTS_PATH
from ...graph import Constant
from ...scene.model import HOVERABLE, SELECTABLE, VISIBLE
from ...values import BOOL, FLOAT, FLOAT3, FLOAT4, STRING
from ..definition import Category, NodeSetting
from ..expansion import Expansion
from ..model import COLOUR, MATERIAL
from ..scene_index import Look
from ..tables import VariantSwitch
from ..terms import Term, TreeError, literal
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
        ),
        "click_through": NodeSetting(
            "Click Through", "Let clicks and hovers through the object while it is hidden", False
        ),
    },
    "visibility, visible, invisible, appear, disappear, reveal",
    reads_authored="click_through",
)
def show_or_hide(x: Expansion) -> None:
    """Shows or hides an object and its children."""
    node, mode = x.object(), x.settings["mode"]
    is_visible = x.read(node, FLAG_PATHS[VISIBLE], BOOL)
    value = x.math("not", is_visible) if mode == "TOGGLE" else literal(mode == "SHOW")
    x.chain(show(x, node, value, x.settings["click_through"]), "out")


def show(x: Expansion, node: Term, is_visible: Term, is_click_through: bool) -> list[int]:
    """Add the nodes that show or hide an object. Its visibility is set by the last of them."""
    values = {}
    for flag in (SELECTABLE, HOVERABLE) if is_click_through else ():
        pointer = f"{node.constant}/{FLAG_PATHS[flag].removeprefix('nodes/')}"
        values[flag] = x.math(
            "and", is_visible, x.authored(pointer, BOOL) if node.constant else True
        )
    values[VISIBLE] = is_visible
    return [x.pointer("set", node, FLAG_PATHS[f], BOOL, value=each) for f, each in values.items()]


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
    COLOUR_SETTINGS
    | {
        "keep": NodeSetting("Keep", "Make this the colour that Reset Colour returns to", False),
        "alpha": NodeSetting("Alpha", "Also set how opaque a see-through material is", False),
    },
    "color, material, tint, highlight, glow, emission, paint, fade",
    reads_authored=True,
)
def set_colour(x: Expansion) -> None:
    """Changes the colour of one object, even if others share its materials."""
    path, type_ = COLOURS[x.settings["property"]]
    colour, writes, kept = x.input_as("colour", type_), [], {}
    for index in x.scene.own_materials(x.target(), x.within):
        value, pointer = colour, f"/materials/{index}/{path}"
        if type_ == FLOAT4 and not x.settings["alpha"] and x.scene.is_see_through(index):
            alpha = x.math("mul", x.authored(pointer, type_), (0.0, 0.0, 0.0, 1.0))
            value = x.math("add", x.math("mul", colour, (1.0, 1.0, 1.0, 0.0)), alpha)
        if x.settings["keep"]:
            kept[variable := x.authored_variable(pointer, type_)] = value
            # The value may come from the colour that was kept before, and would change with it.
            value = value if isinstance(value.source, Constant) else x.get(variable)
        writes.append((literal(f"/materials/{index}"), f"materials/{path}", value))
    change(x, writes)
    if kept:
        x.precede(x.assign_all(kept))


@artist_node(
    "getColour",
    "Get Colour",
    SCENE,
    [SELF],
    [socket("colour", COLOUR)],
    synonyms="material, swatch, sample",
    reads_authored=True,
)
def get_colour(x: Expansion) -> None:
    """The base colour of an object's first material, as Reset Colour would make it."""
    path, type_ = COLOURS["BASE_COLOUR"]
    x.outputs["colour"] = x.authored(f"{_materials(x)[0].constant}/{path}", type_)


@artist_node(
    "resetColour",
    "Reset Colour",
    SCENE,
    [IN, SELF, duration()],
    [OUT, DONE],
    COLOUR_SETTINGS,
    "material, restore, original, unhighlight",
    reads_authored=True,
)
def reset_colour(x: Expansion) -> None:
    """Gives an object back the colour that it had when play began, or the last that was kept."""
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
    {"from_self": NodeSetting("From Self", "Without a material, give that of Self", False)},
    synonyms="set material, swap, variant, texture, skin, configurator",
)
def switch_material(x: Expansion) -> None:
    """Shows an object with another material or, if none is chosen, with its own again."""
    material, owner = x.optional_target("material"), x.context.use.owner
    if material is None and x.settings["from_self"] and owner:
        material = x.scene.first_material(owner, x.within)
    x.enter("in", _switch_to(x, x.scene.material_looks(x.target(), material, x.within)))


def _switch_to(x: Expansion, looks: list[Look]) -> int:
    """Add the nodes that show some looks and go on through Out. Return the first of them."""
    steps = [x.sequence(2) for _ in looks]
    following: list[int | str] = [*steps[1:], "out"]
    for look, step, then in zip(looks, steps, following, strict=True):
        authored, shown = (f"/nodes/{each}" for each in look)
        write = x.pointer("set", literal(shown), FLAG_PATHS[VISIBLE], BOOL, value=True)
        x.leave(step, "1", write)
        x.leave(write, "out", then)
        x.context.switches.append(VariantSwitch(step, authored, shown))
    return steps[0]


@artist_node(
    "switchVariant",
    "Switch Variant",
    SCENE,
    [IN, socket("name", STRING, "")],
    [OUT],
    synonyms="material variants, KHR_materials_variants, finish, configurator",
)
def switch_variant(x: Expansion) -> None:
    """Shows the glTF material variant with a name or, without one, the next each time."""
    name = x.raw_input("name").constant
    if name is None:
        raise TreeError("Name cannot change during play here. Type it, or use a group input.")
    starts = [_switch_to(x, each) for each in x.scene.variant_looks(name, x.within)]
    if len(starts) == 1:
        x.enter("in", starts[0])
        return
    last = x.state("variant", -1)
    advance = x.assign(last, x.math("rem", x.math("add", x.get(last), 1), len(starts)))
    choose = x.add("flow/switch", {"cases": tuple(range(len(starts)))}, selection=x.get(last))
    x.enter("in", advance)
    x.leave(advance, "out", choose)
    for place, start in enumerate(starts):
        x.leave(choose, str(place), start)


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
