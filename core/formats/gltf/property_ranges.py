"""The ranges that the glTF schemas give to the mutable properties."""

from math import hypot, inf, isinf, pi

from ...values import Value

TOLERANCE = 0.005
UNIT_TOLERANCE = 0.05
"""By how much a quaternion's length may differ from 1, as when it is typed with one decimal."""
FRACTIONS = (
    *("baseColorFactor", "emissiveFactor", "metallicFactor", "roughnessFactor", "color"),
    *("strength", "anisotropyStrength", "clearcoatFactor", "clearcoatRoughnessFactor"),
    *("iridescenceFactor", "sheenColorFactor", "sheenRoughnessFactor", "specularFactor"),
    *("transmissionFactor", "attenuationColor", "clearcoatSpecularFactor", "clearcoatTintFactor"),
)
NOT_NEGATIVE = (
    *("alphaCutoff", "intensity", "multiplier", "range", "emissiveStrength", "dispersion", "ior"),
    *("specularColorFactor", "thicknessFactor", "attenuationDistance", "aspectRatio"),
    *("iridescenceThicknessMinimum", "iridescenceThicknessMaximum", "znear", "zfar"),
)
RANGES = {
    **dict.fromkeys(FRACTIONS, (0.0, 1.0)),
    **dict.fromkeys(NOT_NEGATIVE, (0.0, inf)),
    **dict.fromkeys(("innerConeAngle", "outerConeAngle"), (0.0, pi / 2)),
    "iridescenceIor": (1.0, inf),
    "yfov": (0.0, pi),
}
"""By the last key of a property's pointer."""
MAY_BE_INFINITE = ("range", "attenuationDistance", "zfar")


def range_fault(pointer: str, value: Value) -> str:
    """Return what a property takes, if a value is not within that; else nothing. NaN passes."""
    key = pointer.rpartition("/")[2]
    parts = value if isinstance(value, tuple) else (value,)
    if key == "rotation" and len(parts) == 4:
        is_off = abs(hypot(*parts) - 1) > UNIT_TOLERANCE
        return "takes a quaternion of length 1" if is_off else ""
    if key not in MAY_BE_INFINITE and any(map(isinf, parts)):
        return "takes finite numbers"
    low, high = RANGES.get(key, (-inf, inf))
    if key == "ior" and TOLERANCE < value < 1 - TOLERANCE:
        return "takes 0, or numbers from 1"
    if any(each < low - TOLERANCE or each > high + TOLERANCE for each in parts):
        return f"takes numbers from {low:g}{f' to {high:.3g}' if high < inf else ''}"
    return ""
