"""The mutable properties of the glTF object model, with their defaults.

A property exists where its enclosing object does, if the file gives it or it has a default.
"""

from math import inf, pi

from ...scene.model import HOVERABLE, SELECTABLE, VISIBLE
from ...values import FLOAT, FLOAT2, FLOAT3, FLOAT4, Value

PropertyTable = dict[str, tuple[str, Value]]
"""The type and default of each property, by relative path. None is no default."""

LIGHTS_PATH = "extensions/KHR_lights_punctual/lights"
TRANSFORM = "extensions/KHR_texture_transform"
PHYSICS, SHAPES = "KHR_physics_rigid_bodies", "KHR_implicit_shapes"
UNSAMPLED = "flowgraphHosted"
"""The key that marks an animation whose channels its host has yet to fill in."""
BLACK, WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
FLAGS = {
    VISIBLE: "KHR_node_visibility",
    SELECTABLE: "KHR_node_selectability",
    HOVERABLE: "KHR_node_hoverability",
}
TRS: PropertyTable = {
    "translation": (FLOAT3, BLACK),
    "rotation": (FLOAT4, (0.0, 0.0, 0.0, 1.0)),
    "scale": (FLOAT3, WHITE),
}
TEXTURE_TRANSFORM: PropertyTable = {
    "offset": (FLOAT2, (0.0, 0.0)),
    "rotation": (FLOAT, 0.0),
    "scale": (FLOAT2, (1.0, 1.0)),
}


def _floats(prefix: str, **defaults: float | tuple[float, ...] | None) -> PropertyTable:
    return {
        f"{prefix}{name}": (f"float{len(value)}" if isinstance(value, tuple) else FLOAT, value)
        for name, value in defaults.items()
    }


def _material(extension: str, **defaults: float | tuple[float, ...]) -> PropertyTable:
    return _floats(f"extensions/KHR_materials_{extension}/", **defaults)


COLLECTIONS: dict[str, PropertyTable] = {
    "nodes": _floats("extensions/EXT_lights_ies/", multiplier=1.0, color=WHITE),
    "cameras": _floats("orthographic/", xmag=None, ymag=None, zfar=None, znear=None)
    | _floats("perspective/", aspectRatio=None, yfov=None, zfar=None, znear=None),
    LIGHTS_PATH: _floats("", color=WHITE, intensity=1.0, range=inf)
    | _floats("spot/", innerConeAngle=0.0, outerConeAngle=pi / 4),
    "extensions/EXT_lights_image_based/lights": _floats(
        "", rotation=(0.0, 0.0, 0.0, 1.0), intensity=1.0
    ),
    "materials": _floats("", alphaCutoff=0.5, emissiveFactor=BLACK)
    | _floats("normalTexture/", scale=1.0)
    | _floats("occlusionTexture/", strength=1.0)
    | _floats(
        "pbrMetallicRoughness/",
        baseColorFactor=(*WHITE, 1.0),
        metallicFactor=1.0,
        roughnessFactor=1.0,
    )
    | _material("anisotropy", anisotropyStrength=0.0, anisotropyRotation=0.0)
    | _material("clearcoat", clearcoatFactor=0.0, clearcoatRoughnessFactor=0.0)
    | _material("clearcoat/clearcoatNormalTexture", scale=1.0)
    | _material("dispersion", dispersion=0.0)
    | _material("emissive_strength", emissiveStrength=1.0)
    | _material("ior", ior=1.5)
    | _material(
        "iridescence",
        iridescenceFactor=0.0,
        iridescenceIor=1.3,
        iridescenceThicknessMinimum=100.0,
        iridescenceThicknessMaximum=400.0,
    )
    | _material("sheen", sheenColorFactor=BLACK, sheenRoughnessFactor=0.0)
    | _material("specular", specularFactor=1.0, specularColorFactor=WHITE)
    | _material("transmission", transmissionFactor=0.0)
    | _material("volume", thicknessFactor=0.0, attenuationDistance=inf, attenuationColor=WHITE)
    | _floats(
        "extensions/ADOBE_materials_clearcoat_specular/",
        clearcoatIor=1.5,
        clearcoatSpecularFactor=1.0,
    )
    | _floats("extensions/ADOBE_materials_clearcoat_tint/", clearcoatTintFactor=WHITE),
}

SUPPORTED_EXTENSIONS = frozenset(
    {
        "KHR_interactivity",
        "KHR_animation_pointer",
        "KHR_lights_punctual",
        "KHR_materials_unlit",
        "KHR_materials_variants",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "EXT_meshopt_compression",
        "KHR_texture_transform",
        "EXT_lights_image_based",
        "EXT_mesh_gpu_instancing",
        "EXT_texture_webp",
        PHYSICS,
        SHAPES,
        *FLAGS.values(),
    }
    | {
        path.split("/")[1]
        for table in COLLECTIONS.values()
        for path in table
        if path.startswith("extensions/")
    }
)
