"""Compresses a buffer view in the mode ATTRIBUTES of EXT_meshopt_compression, version 0."""

from math import frexp

import numpy as np
from numpy.typing import NDArray

from ..formats.gltf.meshopt import GROUP, VERSION_0_BITS, Bytes

HEADER, SHORTEST_TAIL, MOST_GROUPS = b"\xa0", 32, 16
ROUNDING_BITS, COARSEST_EXPONENT, MANTISSA_BITS = 15, -14, 23


def compress(elements: Bytes) -> bytes:
    """Return the compressed stream for some elements, a row each, of a multiple of four bytes."""
    count, stride = elements.shape
    signed = np.diff(elements, axis=0, prepend=elements[:1]).view(np.int8)
    deltas = (signed << 1 ^ signed >> 7).view(np.uint8)
    size = GROUP * min(8192 // stride // GROUP, MOST_GROUPS)
    whole = count - count % size
    parts = (deltas[:whole].reshape(-1, size, stride), deltas[None, whole:])
    body = b"".join(_blocks(each) for each in parts if each.size)
    return HEADER + body + bytes(elements[0]).rjust(SHORTEST_TAIL, b"\0")


def exponential(values: NDArray[np.float32]) -> NDArray[np.uint32] | None:
    """Round floats by at most 0.00004, for the filter EXPONENTIAL. None if they are too large."""
    largest = float(np.abs(values).max())
    exponent = max(min(frexp(largest)[1] - ROUNDING_BITS, COARSEST_EXPONENT), -100)
    if not largest * 2.0**-exponent < 2**MANTISSA_BITS - 1:
        return None
    mantissas = np.rint(np.ldexp(values, -exponent)).astype("<i4")
    words: NDArray[np.uint32] = (mantissas & 0xFFFFFF | exponent << 24).view("<u4")
    return words


def _blocks(deltas: Bytes) -> bytes:
    """Encode blocks of equal length. The axes are the block, the element and its byte."""
    padded = np.pad(deltas.transpose(0, 2, 1), ((0, 0), (0, 0), (0, -deltas.shape[1] % GROUP)))
    groups = padded.reshape(-1, padded.shape[2] // GROUP, GROUP)
    # A delta that does not fit its bits is written as all ones, and follows its group in full.
    sizes = [np.where(groups.any(axis=2), 2 * GROUP, 0)]
    sizes += [GROUP * bits // 8 + (groups >= (1 << bits) - 1).sum(axis=2) for bits in (2, 4)]
    modes = np.argmin([*sizes, np.full_like(sizes[0], GROUP)], axis=0).astype(np.uint8)
    data = np.concatenate([groups, groups], axis=2)
    is_kept = np.zeros(data.shape, bool)
    for mode, bits in enumerate(VERSION_0_BITS[1:], 1):
        chosen, sentinel, length = modes == mode, (1 << bits) - 1, GROUP * bits // 8
        shifts = np.arange(8 - bits, -1, -bits)
        data[chosen, :length] = _packed(np.minimum(groups[chosen], sentinel), shifts)
        is_kept[chosen, :length] = True
        if bits < 8:
            is_kept[chosen, GROUP:] = groups[chosen] >= sentinel
    headers = _packed(np.pad(modes, ((0, 0), (0, -modes.shape[1] % 4))), np.arange(0, 8, 2))
    rows = np.hstack([headers, data.reshape(len(data), -1)])
    mask = np.hstack([np.ones(headers.shape, bool), is_kept.reshape(len(data), -1)])
    return bytes(rows[mask].tobytes())


def _packed(fields: Bytes, shifts: NDArray[np.intp]) -> Bytes:
    """Pack the fields of each row into bytes, as many to a byte as there are shifts."""
    by_byte = fields.reshape(len(fields), fields.shape[1] // len(shifts), len(shifts))
    packed: Bytes = (by_byte << shifts.astype(np.uint8)).sum(axis=2, dtype=np.uint8)
    return packed
