"""Finds what glTF knows of a material, from its active output, as Blender's exporter does."""

from functools import cached_property

import bpy
from bpy.types import Material, Node, NodeTree, ShaderNodeOutputMaterial

from . import material_paths as paths
from .fields import Field, NamedItem
from .shader_factors import ShaderFactor, alpha_clip, constant, find_factor, is_colour, value_of
from .shader_formulas import ShaderFormula, formula_of
from .shader_graph import ShaderGraph, ShaderSocket, group_tree, tree_of

SETTINGS_GROUPS = ("gltf material output", "gltf settings")
"""How the name starts, of the group that holds what only glTF knows."""
INLINER = getattr(bpy.types, "InlineShaderNodes", None)
COLOURLESS = ("EMISSION", "BSDF_TRANSPARENT", "VOLUME_ABSORPTION", "VOLUME_SCATTER")
"""Shaders whose Color input is no base colour."""
LAYER_NAMES = {"UVMAP": "uv_map", "VERTEX_COLOR": "layer_name", "ATTRIBUTE": "attribute_name"}
"""By the type of a node, the setting that names what it reads of a mesh."""


def shader_tree(material: Material) -> NodeTree | None:
    """Before Blender 5.0, a material can have its nodes turned off."""
    return material.node_tree if bpy.app.version >= (5, 0) or material.use_nodes else None


def is_settings_group(node: Node) -> bool:
    tree = group_tree(node)
    return tree is not None and tree.name.lower().startswith(SETTINGS_GROUPS)


class ShaderSockets:
    """One look at a material. It holds sockets, so it must not outlive an edit or an undo."""

    def __init__(self, material: Material, tree: NodeTree | None = None) -> None:
        self.material, self.tree, self.graph = (
            material,
            tree or shader_tree(material),
            ShaderGraph(),
        )
        nodes = self.tree.nodes[:] if self.tree else []
        self._settings = next(filter(is_settings_group, nodes), None)
        # Newer exporters flatten a material first, unless it has such a group.
        self._is_inlined = INLINER is not None and not (
            self._settings and "Occlusion" in self._settings.inputs
        )
        outputs = [each for each in nodes if isinstance(each, ShaderNodeOutputMaterial)]
        output: Node | None = next((each for each in outputs if each.is_active_output), None)
        self._engine_outputs: list[Node] = [each for each in outputs if each.target != "ALL"]
        self.surface = ShaderSocket(output.inputs["Surface"]) if output else None
        self._shaders = self._shaders_of(self.surface)
        self.principled = self._shader("BSDF_PRINCIPLED")
        self.unlit_colour = self._unlit_colour()

    def for_other_shaders(self) -> list["ShaderSockets"]:
        """Return a look at each further Principled BSDF that is mixed in, or is an engine's own.

        A file has one shader for the whole surface, so a change must show in all of them.
        """
        others, shaders = [], [*self._shaders]
        for output in self._engine_outputs:
            shaders += self._shaders_of(ShaderSocket(output.inputs["Surface"]))
        principled = (each for each in shaders if each.node.type == "BSDF_PRINCIPLED")
        for shader in (each for each in dict.fromkeys(principled) if each != self.principled):
            other = ShaderSockets(self.material)
            other.principled, other._is_inlined = shader, False
            others.append(other)
        return others

    def layer(self, input_: ShaderSocket | None, node_type: str) -> str | None:
        """Return the name in a node of a type, or in an Attribute node, that feeds an input."""
        found = self.graph.nearest(input_, node_type) or self.graph.nearest(input_, "ATTRIBUTE")
        return str(Field(found.node, LAYER_NAMES[found.node.type]).get()) if found else None

    def input(self, name: str) -> ShaderSocket | None:
        """Return the input that plays the part of the Principled BSDF's input of that name."""
        if name == "Alpha" and (self.unlit_colour or not self.principled):
            mix = self._transparent_mix()
            return mix and mix.input(0)
        if self.unlit_colour:
            return self.unlit_colour if name == "Base Color" else None
        if name.startswith("Emission ") and (emission := self._shader("EMISSION")):
            return emission.input(name.removeprefix("Emission "))
        if self.principled and (socket := self.principled.node.inputs.get(name)):
            return ShaderSocket(socket, self.principled.groups)
        socket = self._settings.inputs.get(name) if self._settings else None
        return ShaderSocket(socket) if socket else None

    def opaque_surface(self) -> ShaderSocket | None:
        """Return the input that takes the surface before it is mixed with transparency."""
        fade = self._transparent_mix()
        return fade.input(2) if fade else self.surface

    def factor(self, input_: ShaderSocket | None, is_base: bool = False) -> ShaderFactor | None:
        if input_ is None:
            return None
        found = find_factor(self.graph, input_, is_base)
        return found if found.is_constant else self._folded(input_) or found

    @property
    def has_base_colour(self) -> bool:
        """Whether the exporter reads a base colour. It does not from a Diffuse BSDF, say."""
        return bool(self.principled or self.unlit_colour)

    def base_colour(self) -> ShaderFactor | None:
        if self.has_base_colour:
            return self.factor(self.input("Base Color"), is_base=True)
        others = (s for s in self._shaders if s.node.type not in COLOURLESS)
        shader = next((s for s in others if "Color" in s.node.inputs), None)
        return self.factor(shader and shader.input("Color"), is_base=True)

    def is_colour_lost(self) -> bool:
        """Whether the surface has a colour of which the exporter writes nothing."""
        if (colour := self.base_colour()) is None:
            return False
        if self._engine_outputs and self._inlined and not self._inlined[1].has_base_colour:
            return True
        sources = ("TEX_IMAGE", "VERTEX_COLOR", "ATTRIBUTE")
        is_read = colour.is_constant or any(self.graph.nearest(colour.input, e) for e in sources)
        return not (self.has_base_colour and is_read)

    @cached_property
    def clip(self) -> tuple[ShaderSocket, ShaderSocket | None] | None:
        """The inputs for the unclipped alpha and for the cutoff."""
        alpha = self.input("Alpha")
        return alpha_clip(self.graph, alpha) if alpha and not self._folded(alpha) else None

    def alpha(self, blends: bool = False) -> ShaderFactor | None:
        """If it `blends`, a mix with a Transparent BSDF counts too, which the exporter ignores."""
        own = self.factor(self.clip[0] if self.clip else self.input("Alpha"), is_base=True)
        is_opaque = own is None or (own.is_constant and own.value == 1)
        if blends and is_opaque and (mix := self._source(self.surface, "MIX_SHADER")):
            clear = [self._source(mix.input(side), "BSDF_TRANSPARENT") for side in (1, 2)]
            if any(clear) and (share := self.factor(mix.input(0))) and share.is_constant:
                return share._replace(is_inverted=not clear[0])
        return own

    def alpha_mode(self, may_fade: bool = False) -> str:
        """Return the exporter's alpha mode. One that `may_fade` blends, unless it is clipped."""
        alpha = self.alpha() if self.has_base_colour else None
        if alpha and self.clip:
            return "MASK"
        if may_fade:
            return "BLEND"
        if alpha is None:
            return "OPAQUE"
        has_factor = alpha.holder or alpha.is_constant
        return {0: "MASK", 1: "OPAQUE"}.get(alpha.value, "BLEND") if has_factor else "BLEND"

    def shown_mode(self, recorded: str | None) -> str:
        """Return the alpha mode of a material that the user may have made transparent since."""
        return self.alpha_mode() if recorded in (None, "OPAQUE") else str(recorded)

    def formula(self, factor: ShaderFactor) -> ShaderFormula | None:
        """Return how a factor follows from the values of sockets, if that is known."""
        if factor.holder:
            return ShaderFormula([factor.holder], next)
        return formula_of(self.graph, factor.input) if factor.is_constant else None

    def property_input(self, path: str) -> tuple[ShaderSocket | None, float]:
        """Return the input for a property of one value, and its multiple of glTF's value."""
        if path == paths.CUTOFF:
            return self.clip[1] if self.clip else None, 1.0
        if path in paths.NORMAL_SCALES:
            node = self.graph.nearest(self.input(paths.NORMAL_SCALES[path]), "NORMAL_MAP")
            # A Normal Map node that feeds the coat as well is still the only place for its scale.
            return node and ShaderSocket(node.node.inputs["Strength"], node.groups), 1.0
        if path == paths.OCCLUSION:
            node = self._source(self.input("Occlusion"), "MIX", blend_type="MIX")
            return node and node.input(0), 1.0
        if path in (paths.ATTENUATION_COLOUR, paths.ATTENUATION_DISTANCE):
            volume = self._shaders_of(self.surface and self.surface.input("Volume"))
            node = next((each for each in volume if each.is_from("VOLUME_ABSORPTION")), None)
            return node and node.input(0 if path == paths.ATTENUATION_COLOUR else 1), 1.0
        if path not in paths.FACTORS:
            return None, 1.0
        # Where the add-on knows no iridescence, a thin film would appear out of nowhere.
        if "iridescence" in path and not self.input("Iridescence Factor"):
            return None, 1.0
        name, scale = paths.FACTORS[path]
        input_ = self.input(name)
        if path == paths.ANISOTROPY_ROTATION:
            turns = self._source(input_, "MATH", operation="DIVIDE")
            if angle := self._source(turns and turns.input(0), "MATH", operation="ADD"):
                return angle.input(1), 1.0
        if path in (paths.FILM_MINIMUM, paths.FILM_MAXIMUM):
            mix = self._source(self.input("Thin Film Thickness"), "MIX", data_type="FLOAT")
            if mix and path == paths.FILM_MAXIMUM:
                return mix.input(3), 1.0
            if mix and (value := self._source(mix.input(2), "VALUE")):
                return value._replace(is_shared=False), 1.0  # It feeds the settings group too.
        return input_, scale

    def is_off(self, weight: str) -> bool:
        """Whether an input such as Sheen Weight is missing or zero throughout."""
        factor = self.factor(self.input(weight))
        return factor is None or (factor.is_constant and factor.value == 0)

    def images(self, texture: str) -> list[ShaderSocket]:
        """Return an output of each Image Texture node that goes into a glTF texture."""
        found = (self.graph.nearest(self.input(n), "TEX_IMAGE") for n in paths.TEXTURES[texture])
        filled = (each for each in found if each and not each.is_from("TEX_IMAGE", image=None))
        return list({each.node: each for each in filled}.values())

    def field(self, holder: ShaderSocket) -> Field:
        """Return the address of a socket's value."""
        outermost, *inner = (*holder.groups, holder.node)
        side = "outputs" if holder.socket.is_output else "inputs"
        steps = [f'node_tree.nodes["{bpy.utils.escape_identifier(n.name)}"]' for n in inner]
        steps.append(f"{side}[{getattr(holder.node, side)[:].index(holder.socket)}]")
        member = NamedItem.of(self.material, "node_tree.nodes", outermost.name)
        return Field(self.material, "default_value", member, ".".join(steps))

    def _shaders_of(self, input_: ShaderSocket | None) -> list[ShaderSocket]:
        """Return the nodes that make up a surface or volume, in the exporter's order."""
        reached = self.graph.upstream(input_, "SHADER") if input_ else ()
        shaders = [s._replace(is_shared=False) for s in reached if s.socket.type == "SHADER"]
        if self._is_inlined:
            return shaders[::-1]
        return sorted(
            shaders, key=lambda s: (len(s.groups), tree_of(s.socket).nodes.find(s.node.name))
        )

    def _shader(self, node_type: str) -> ShaderSocket | None:
        return next((each for each in self._shaders if each.node.type == node_type), None)

    def _source(
        self, input_: ShaderSocket | None, node_type: str, **settings: object
    ) -> ShaderSocket | None:
        found = input_ and self.graph.source(input_)
        return found if found and found.is_from(node_type, **settings) else None

    def _transparent_mix(self) -> ShaderSocket | None:
        """Return the Mix Shader that fades the whole surface."""
        mix = self._source(self.surface, "MIX_SHADER")
        if mix and self._source(mix.input(1), "BSDF_TRANSPARENT") and not self._is_for_camera(mix):
            return mix
        return None

    def _is_for_camera(self, mix: ShaderSocket) -> bool:
        ray = self._source(mix.input(0), "LIGHT_PATH")
        return ray is not None and ray.socket.identifier == "Is Camera Ray"

    def _unlit_colour(self) -> ShaderSocket | None:
        if self.principled and len(self._shaders) == 1:
            return None
        if background := self._shader("BACKGROUND"):
            return background.input("Color")
        input_ = self.opaque_surface()
        if (mix := self._source(input_, "MIX_SHADER")) and self._is_for_camera(mix):
            input_ = mix.input(2)
            if emission := self._source(input_, "EMISSION"):
                return emission.input("Color")
        return input_ if input_ and self.graph.source(input_).socket.type == "RGBA" else None

    def _folded(self, input_: ShaderSocket) -> ShaderFactor | None:
        """Return the constant that nodes such as Mix and Math make. Newer exporters fold those."""
        if not self.graph.feed(input_.socket) or constant(self.graph, input_):
            return None
        if self.graph.nearest(input_, "TEX_IMAGE"):
            return None
        if not self._inlined:
            return self._computed(input_)
        names = (input_.socket.name, f"Emission {input_.socket.name}", "Base Color", "Alpha")
        name = next((name for name in names if self.input(name) == input_), None)
        twin = self._inlined[1].input(name) if name else None
        holder = twin and constant(self._inlined[1].graph, twin)
        if holder is None or is_colour(holder) != is_colour(input_):
            return None
        return ShaderFactor(input_, value_of(holder), is_constant=True)

    def _computed(self, input_: ShaderSocket) -> ShaderFactor | None:
        if (formula := formula_of(self.graph, input_)) is None:
            return None
        held = (Field(each.socket, "default_value").get() for each in formula.holders)
        value = formula.compute(held).tolist()
        value = tuple(value[:3]) if is_colour(input_) else value
        return ShaderFactor(input_, value, is_constant=True)

    @cached_property
    def _inlined(self) -> "tuple[object, ShaderSockets] | None":
        """The tree that the exporter reads, with the object that keeps it alive."""
        if INLINER is None or not self._is_inlined:
            return None
        inlined = INLINER.from_material(self.material)
        return inlined, ShaderSockets(self.material, inlined.node_tree)
