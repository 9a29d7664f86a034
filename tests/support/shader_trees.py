"""Builds materials as artists do, by hand and at random."""

import random

import bpy

IS_INLINED = hasattr(bpy.types, "InlineShaderNodes")
"""Whether the exporter reads a flattened tree. If not, it misreads muted nodes and some groups."""
SOCKET_TYPES = {"RGBA": "NodeSocketColor", "VALUE": "NodeSocketFloat", "SHADER": "NodeSocketShader"}


def node(tree, kind, inputs=None, **settings):
    """Add a node. Each of `inputs` is an output to link, or a value."""
    made = tree.nodes.new(kind if kind.startswith("Node") else f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(made, name, value)
    for key, value in (inputs or {}).items():
        feed(made.inputs[key], value)
    return made


def feed(socket, value):
    if isinstance(value, bpy.types.NodeSocket):
        socket.id_data.links.new(value, socket)
    else:
        socket.default_value = value


def material(build):
    """Make a material whose surface is the output that `build(tree)` returns."""
    made = bpy.data.materials.new("Material")
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    made.node_tree.nodes.clear()
    node(made.node_tree, "OutputMaterial", {0: build(made.node_tree)})
    return made


def principled(tree, **inputs):
    named = {name.replace("_", " "): value for name, value in inputs.items()}
    return node(tree, "BsdfPrincipled", named).outputs[0]


def constant(tree, value):
    output = node(tree, "RGB" if isinstance(value, tuple) else "Value").outputs[0]
    output.default_value = value
    return output


def image(tree, vector=None):
    picture = bpy.data.images.get("Picture")
    if picture is None:
        picture = bpy.data.images.new("Picture", 2, 2, alpha=True)
        picture.pixels = [
            0.9,
            0.6,
            0.5,
            1,
            0.5,
            0.9,
            0.6,
            0.8,
            0.6,
            0.5,
            0.9,
            0.9,
            0.8,
            0.8,
            0.8,
            0.7,
        ]
        picture.pack()
        picture.alpha_mode = "CHANNEL_PACKED"
    return node(tree, "TexImage", {0: vector} if vector else {}, image=picture)


def mapping(tree, vector_type="POINT", location=(0.2, 0.3, 0), angle=0.4, scale=(2, 2, 1)):
    inputs = {0: node(tree, "TexCoord").outputs["UV"], 1: location, 2: (0, 0, angle), 3: scale}
    return node(tree, "Mapping", inputs, vector_type=vector_type).outputs[0]


def multiply(tree, a, b, is_colour=True):
    if not is_colour:
        return node(tree, "Math", {0: a, 1: b}, operation="MULTIPLY").outputs[0]
    inputs = {0: 1.0, 6: a, 7: b}
    return node(tree, "Mix", inputs, data_type="RGBA", blend_type="MULTIPLY").outputs[2]


def group(tree, socket_type, build, *arguments):
    """Add a group whose output is `build(inner tree, *its inputs)`."""
    inner = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    inner.interface.new_socket("Out", in_out="OUTPUT", socket_type=SOCKET_TYPES[socket_type])
    for each in arguments:
        kind = getattr(each, "type", "RGBA" if isinstance(each, tuple) else "VALUE")
        inner.interface.new_socket("In", socket_type=SOCKET_TYPES[kind])
    given = node(inner, "NodeGroupInput").outputs[: len(arguments)]
    node(inner, "NodeGroupOutput", {0: build(inner, *given)})
    return node(tree, "Group", dict(enumerate(arguments)), node_tree=inner).outputs[0]


def unlit(tree, colour):
    inputs = {
        0: node(tree, "LightPath").outputs["Is Camera Ray"],
        1: node(tree, "BsdfTransparent").outputs[0],
        2: node(tree, "Emission", {0: colour}).outputs[0],
    }
    return node(tree, "MixShader", inputs).outputs[0]


def faded(tree, shader, alpha):
    inputs = {0: alpha, 1: node(tree, "BsdfTransparent").outputs[0], 2: shader}
    return node(tree, "MixShader", inputs).outputs[0]


class RandomMaterial:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.made = {}
        """The outputs that can be used again, by tree and by whether they are colours."""

    def build(self):
        return material(self.surface)

    def number(self, is_colour):
        parts = [self.chance.uniform(0.1, 0.9) for _ in range(3)]
        return (*parts, 1.0) if is_colour else parts[0]

    def plain(self, tree, is_colour):
        value = self.number(is_colour)
        return value if self.chance.random() < 0.5 else constant(tree, value)

    def varying(self, tree, is_colour):
        kind = self.chance.choice(["image", "image", "mapped", "noise", "attribute"])
        if kind == "noise":
            return node(tree, "TexNoise").outputs[1 if is_colour else 0]
        if kind == "attribute":
            return node(tree, "VertexColor", layer_name="Paint").outputs[0 if is_colour else 1]
        vector_type = self.chance.choice(["POINT", "POINT", "TEXTURE", "VECTOR"])
        texture = image(tree, mapping(tree, vector_type) if kind == "mapped" else None)
        return texture.outputs[0 if is_colour else 1]

    def value(self, tree, is_colour, depth=0):
        chance, made = self.chance, self.made.setdefault((tree, is_colour), [])
        kinds = ["plain", "plain", "varying", "product", "product", "again", "group", "passed"]
        kind = chance.choice(kinds if depth < 2 else kinds[:5])
        socket_type = "RGBA" if is_colour else "VALUE"
        if kind == "again" and made:
            return chance.choice(made)
        if kind == "varying":
            result = self.varying(tree, is_colour)
        elif kind == "product":
            operands = [self.varying(tree, is_colour), self.plain(tree, is_colour)]
            chance.shuffle(operands)
            result = multiply(tree, *operands, is_colour)
        elif kind == "group":
            result = group(
                tree, socket_type, lambda inner: self.output(inner, is_colour, depth + 1)
            )
        elif kind == "passed":
            given = self.output(tree, is_colour, depth + 1)
            result = group(tree, socket_type, lambda _, each: each, given)
        else:
            result = self.plain(tree, is_colour)
        if isinstance(result, bpy.types.NodeSocket):
            if chance.random() < 0.2:
                result = node(tree, "NodeReroute", {0: result}).outputs[0]
            if IS_INLINED and is_colour and chance.random() < 0.15:
                result = node(tree, "Invert", {1: result}, mute=True).outputs[0]
            made.append(result)
        return result

    def output(self, tree, is_colour, depth):
        """A value for the boundary of a group, where an older exporter sees only linked ones."""
        value = self.value(tree, is_colour, depth)
        is_seen = IS_INLINED or isinstance(value, bpy.types.NodeSocket)
        return value if is_seen else constant(tree, value)

    def lit(self, tree):
        chance = self.chance
        inputs = {"Base_Color": self.value(tree, True)}
        for name in ("Metallic", "Roughness", "Alpha"):
            if chance.random() < 0.5:
                inputs[name] = self.value(tree, False)
        if "Alpha" in inputs and chance.random() < 0.3:
            clipped = {0: multiply(tree, image(tree).outputs[1], 0.9, False), 1: 0.7}
            operation = chance.choice(["ROUND", "GREATER_THAN"])
            inputs["Alpha"] = node(tree, "Math", clipped, operation=operation).outputs[0]
        if chance.random() < 0.4:
            inputs["Emission_Color"] = self.value(tree, True)
            inputs["Emission_Strength"] = chance.choice([0.0, 0.5, 1.0, 4.0])
        return principled(tree, **inputs)

    def emission(self, tree):
        inputs = {0: self.value(tree, True), 1: self.chance.choice([0.5, 3.0])}
        return node(tree, "Emission", inputs).outputs[0]

    def surface(self, tree):
        for stray in self.chance.sample(["Emission", "BsdfPrincipled", "RGB", "Background"], 2):
            node(tree, stray)
        kind = self.chance.choice(["lit"] * 4 + ["group", "emission", "added", "unlit", "faded"])
        if kind == "group":
            return group(tree, "SHADER", self.lit)
        if kind == "emission":
            return self.emission(tree)
        if kind == "added":
            return node(tree, "AddShader", {0: self.lit(tree), 1: self.emission(tree)}).outputs[0]
        if kind == "lit":
            return self.lit(tree)
        shader = unlit(tree, self.value(tree, True))
        return faded(tree, shader, self.value(tree, False)) if kind == "faded" else shader
