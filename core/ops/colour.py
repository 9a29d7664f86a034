"""Conversion between linear RGB and OkLCh, with the matrices that the specification gives."""

from math import atan2, cbrt, hypot

from ..maths.ieee import cos, sin
from ..maths.vector import dot
from ..values import FLOAT, Vector
from .pure_functions import Overload, function

RGB_TO_CONES = (
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
)
ROOTS_TO_LAB = (
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
)
LAB_TO_ROOTS = (
    (1.0, 0.3963377774, 0.2158037573),
    (1.0, -0.1055613458, -0.0638541728),
    (1.0, -0.0894841775, -1.2914855480),
)
CONES_TO_RGB = (
    (4.0767416621, -3.3077115913, 0.2309699292),
    (-1.2684380046, 2.6097574011, -0.3413193965),
    (-0.0041960863, -0.7034186147, 1.7076147010),
)


def _to_lch(*rgb: float) -> Vector:
    roots = tuple(cbrt(dot(row, rgb)) for row in RGB_TO_CONES)
    lightness, a, b = (dot(row, roots) for row in ROOTS_TO_LAB)
    return lightness, hypot(a, b), atan2(b, a)


def _from_lch(lightness: float, chroma: float, hue: float) -> Vector:
    lab = (lightness, chroma * cos(hue), chroma * sin(hue))
    cones = tuple(root * root * root for root in (dot(row, lab) for row in LAB_TO_ROOTS))
    return tuple(dot(row, cones) for row in CONES_TO_RGB)


function(
    "math/rgbToOkLCh",
    "The lightness, chroma and hue of a linear RGB colour.",
    Overload([FLOAT] * 3, [FLOAT] * 3, _to_lch),
    inputs="rgb",
    outputs="lch",
)
function(
    "math/rgbFromOkLCh",
    "The linear RGB colour with a lightness, chroma and hue.",
    Overload([FLOAT] * 3, [FLOAT] * 3, _from_lch),
    inputs="lch",
    outputs="rgb",
)
