"""The pointers of a glTF material, relative to it, and the shader inputs that they stand for."""

from math import tau
from typing import NamedTuple

PBR = "pbrMetallicRoughness"


def in_extension(extension: str, name: str = "") -> str:
    return f"extensions/KHR_materials_{extension}/{name}"


BASE_COLOUR, BASE_TEXTURE = f"{PBR}/baseColorFactor", f"{PBR}/baseColorTexture"
METALLIC, ROUGHNESS = f"{PBR}/metallicFactor", f"{PBR}/roughnessFactor"
CUTOFF, OCCLUSION = "alphaCutoff", "occlusionTexture/strength"
EMISSIVE = "emissiveFactor"
EMISSIVE_STRENGTH = in_extension("emissive_strength", "emissiveStrength")
ANISOTROPY_ROTATION = in_extension("anisotropy", "anisotropyRotation")
FILM_MINIMUM = in_extension("iridescence", "iridescenceThicknessMinimum")
FILM_MAXIMUM = in_extension("iridescence", "iridescenceThicknessMaximum")
SHEEN_COLOUR = in_extension("sheen", "sheenColorFactor")
SPECULAR = in_extension("specular", "specularFactor")
SPECULAR_COLOUR = in_extension("specular", "specularColorFactor")
TRANSMISSION = in_extension("transmission", "transmissionFactor")
THICKNESS = in_extension("volume", "thicknessFactor")
ATTENUATION_DISTANCE = in_extension("volume", "attenuationDistance")
ATTENUATION_COLOUR = in_extension("volume", "attenuationColor")


class NamedInput(NamedTuple):
    """An input of the Principled BSDF, or of the group that holds what only glTF knows."""

    name: str
    scale: float = 1.0
    """Blender's value as a multiple of glTF's."""


FACTORS = {
    METALLIC: NamedInput("Metallic"),
    ROUGHNESS: NamedInput("Roughness"),
    in_extension("anisotropy", "anisotropyStrength"): NamedInput("Anisotropic"),
    ANISOTROPY_ROTATION: NamedInput("Anisotropic Rotation", 1 / tau),
    in_extension("clearcoat", "clearcoatFactor"): NamedInput("Coat Weight"),
    in_extension("clearcoat", "clearcoatRoughnessFactor"): NamedInput("Coat Roughness"),
    in_extension("dispersion", "dispersion"): NamedInput("Dispersion"),
    in_extension("ior", "ior"): NamedInput("IOR"),
    in_extension("iridescence", "iridescenceFactor"): NamedInput("Iridescence Factor"),
    in_extension("iridescence", "iridescenceIor"): NamedInput("Thin Film IOR"),
    FILM_MINIMUM: NamedInput("Iridescence Thickness Minimum"),
    FILM_MAXIMUM: NamedInput("Thin Film Thickness"),
    SHEEN_COLOUR: NamedInput("Sheen Tint"),
    in_extension("sheen", "sheenRoughnessFactor"): NamedInput("Sheen Roughness"),
    SPECULAR: NamedInput("Specular IOR Level", 0.5),
    SPECULAR_COLOUR: NamedInput("Specular Tint"),
    TRANSMISSION: NamedInput("Transmission Weight"),
    THICKNESS: NamedInput("Thickness"),
}

NORMAL_SCALES = {
    "normalTexture/scale": "Normal",
    in_extension("clearcoat", "clearcoatNormalTexture/scale"): "Coat Normal",
}
"""The input that each Normal Map node feeds."""

TEXTURES = {
    BASE_TEXTURE: ("Base Color", "Alpha"),
    f"{PBR}/metallicRoughnessTexture": ("Metallic", "Roughness"),
    "emissiveTexture": ("Emission Color",),
    "normalTexture": ("Normal",),
    "occlusionTexture": ("Occlusion",),
    **{
        in_extension(extension, f"{name}Texture"): (input_,)
        for extension, name, input_ in (
            ("anisotropy", "anisotropy", "Anisotropic"),
            ("clearcoat", "clearcoat", "Coat Weight"),
            ("clearcoat", "clearcoatRoughness", "Coat Roughness"),
            ("clearcoat", "clearcoatNormal", "Coat Normal"),
            ("iridescence", "iridescence", "Iridescence Factor"),
            ("iridescence", "iridescenceThickness", "Thin Film Thickness"),
            ("sheen", "sheenColor", "Sheen Tint"),
            ("sheen", "sheenRoughness", "Sheen Roughness"),
            ("specular", "specular", "Specular IOR Level"),
            ("specular", "specularColor", "Specular Tint"),
            ("transmission", "transmission", "Transmission Weight"),
            ("volume", "thickness", "Thickness"),
        )
    },
}
"""The inputs that each texture feeds."""
