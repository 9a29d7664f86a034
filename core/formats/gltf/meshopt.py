"""Decodes buffer views compressed with EXT_meshopt_compression or KHR_meshopt_compression.

The formats are those of appendices A and B of the latter's specification, which includes the
former. Triangle lists are left out, because no mesh data is read.
"""

from collections.abc import Callable, Container, Iterator
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ...diagnostics import misfit

Bytes = NDArray[np.uint8]
Unsigned = TypeVar("Unsigned", bound=np.unsignedinteger)

VERSIONS = {b"\xa0": 0, b"\xa1": 1}
ATTRIBUTE_STRIDES = range(4, 257, 4)
INDEX_HEADER, INDEX_TAIL = b"\xd1", 4
GROUP = 16
"""The number of deltas that are stored with the same number of bits."""
LONGEST_GROUP = 24
VERSION_0_BITS = (0, 2, 4, 8)
CONTROL_BITS = ((0, 1, 2, 4), (1, 2, 4, 8))
"""By control mode and then by a group's header: the bits for each of its deltas."""
ALL_ZERO, LITERAL = 2, 3
"""The control modes that have no group headers."""
BATCH_BLOCKS = 128
"""How many blocks are unpacked together, which bounds the size of the temporary arrays."""


class MeshoptError(ValueError):
    """Compressed data cannot be decoded. The message says why, in a sentence."""


def decode(data: bytes, count: int, stride: int, mode: object, filter_: object = "NONE") -> bytes:
    """Return `count` elements of `stride` bytes. Raises MeshoptError."""
    if mode not in ("ATTRIBUTES", "INDICES"):
        raise MeshoptError(misfit("the mode ATTRIBUTES or INDICES", mode))
    names = ["NONE", *FILTERS] if mode == "ATTRIBUTES" else ["NONE"]
    if filter_ not in names:
        raise MeshoptError(misfit(f"the filter {' or '.join(names)}", filter_))
    apply, strides = FILTERS.get(str(filter_), (np.asarray, ATTRIBUTE_STRIDES))
    if stride not in (strides if mode == "ATTRIBUTES" else (2, 4)):
        what = f"the mode {mode}" if filter_ == "NONE" else f"the filter {filter_}"
        raise MeshoptError(f"A byteStride of {stride} does not suit {what}.")
    if count < 1:
        raise MeshoptError(misfit("a count of 1 or more", count))
    if mode == "INDICES":
        return _indices(data, count).astype(f"<u{stride}").tobytes()
    # A filter's result is unspecified for values outside its range.
    with np.errstate(all="ignore"):
        return b"".join(apply(batch).tobytes() for batch in _attributes(data, count, stride))


def _wrong_length(count: int) -> MeshoptError:
    return MeshoptError(f"The data is damaged, or does not hold exactly {count:,} elements.")


def _indices(data: bytes, count: int) -> NDArray[np.uint32]:
    """Decode the mode INDICES: variable-length deltas, each from one of two baselines."""
    if data[:1] != INDEX_HEADER:
        raise MeshoptError("The data does not start with the header of the mode INDICES.")
    body = np.frombuffer(data[1:-INDEX_TAIL], np.uint8)
    is_last = body < 0x80
    if np.count_nonzero(is_last) != count or not is_last[-1]:
        raise _wrong_length(count)
    ends = np.flatnonzero(is_last)
    lengths = np.diff(ends, prepend=-1)
    if lengths.max() > 5:
        raise _wrong_length(count)
    codes = body[ends].astype(np.uint32)
    for back in range(1, 5):
        longer = lengths > back
        codes[longer] = codes[longer] << 7 | body[ends[longer] - back] & 0x7F
    values = _unzigzag(codes >> np.uint32(1))
    for baseline in (0, 1):
        chosen = codes & 1 == baseline
        values[chosen] = values[chosen].cumsum(dtype=np.uint32)
    return values


def _attributes(data: bytes, count: int, stride: int) -> Iterator[Bytes]:
    """Decode the mode ATTRIBUTES in batches, each with one row an element."""
    version = VERSIONS.get(data[:1])
    if version is None:
        raise MeshoptError("The data does not start with a known header of the mode ATTRIBUTES.")
    tail_size = stride + (stride // 4 if version else 0)
    end = len(data) - max(tail_size, 24 if version else 32)
    if end < 1:
        raise _wrong_length(count)
    tail = data[-tail_size:]
    previous = np.frombuffer(tail[:stride], np.uint8)
    channels = tail[stride:] if version else bytes(stride // 4)
    if any(each > 1 and each & 0xF != 2 for each in channels):
        raise MeshoptError("The data has an unknown channel mode.")
    reader = _DeltaReader(data, end, version, count, stride)
    while reader.remaining:
        elements = _accumulate(reader.read(), previous, channels)
        previous = elements[-1]
        yield elements
    if reader.position != end:
        raise _wrong_length(count)


class _DeltaReader:
    """Reads the blocks of an attribute stream.

    Where a group starts depends on the content of all before it. So a loop only finds the starts,
    from tables of the size that a group would have at each byte, and numpy unpacks the groups.
    """

    def __init__(self, data: bytes, end: int, version: int, count: int, stride: int) -> None:
        self.position, self.remaining = 1, count
        self._end, self._version, self._count, self._stride = end, version, count, stride
        self._block_groups = min(8192 // stride // GROUP, 16, -(-count // GROUP))
        # With this padding, the position needs a check only once for each byte of the element.
        self._data = data + bytes((self._block_groups + 1) * LONGEST_GROUP)
        self._windows = sliding_window_view(np.frombuffer(self._data, np.uint8), LONGEST_GROUP)
        self._sizes = {bits: _group_sizes(self._data, bits) for bits in (0, 1, 2, 4, 8)}

    def read(self) -> Bytes:
        """Return the deltas of the next blocks, with one row an element."""
        block = self._block_groups * GROUP
        count = min(self.remaining, BATCH_BLOCKS * block)
        starts, widths = list[int](), bytearray()
        for first in range(0, count, block):
            self._scan_block(min(block, count - first), starts, widths)
        self.remaining -= count
        positions, group_bits = np.array(starts), np.frombuffer(widths, np.uint8)
        deltas = np.zeros((len(starts), GROUP), np.uint8)
        for bits in set(widths) - {0}:
            chosen = group_bits == bits
            deltas[chosen] = _unpack(self._windows[positions[chosen]], bits)
        by_element = deltas.reshape(-1, self._stride, block).transpose(0, 2, 1)
        return np.ascontiguousarray(by_element).reshape(-1, self._stride)[:count]

    def _scan_block(self, count: int, starts: list[int], widths: bytearray) -> None:
        """Append each group's position and bits. A short block is filled with empty groups."""
        data, sizes, at, groups = self._data, self._sizes, self.position, -(-count // GROUP)
        controls = data[at : at + self._stride // 4] if self._version else b""
        at += len(controls)
        for byte in range(self._stride):
            if at > self._end:
                raise _wrong_length(self._count)
            control = controls[byte // 4] >> byte % 4 * 2 & 3 if controls else None
            if control == ALL_ZERO:
                stored = b""
            elif control == LITERAL:
                stored = bytes([8]) * groups
                starts += range(at, at + count, GROUP)
                at += count
            else:
                table = _header_table(VERSION_0_BITS if control is None else CONTROL_BITS[control])
                header = data[at : at + -(-groups // 4)]
                stored = b"".join([table[each] for each in header])[:groups]
                at += len(header)
                for bits in stored:
                    starts.append(at)
                    at += sizes[bits][at]
            widths += stored.ljust(self._block_groups, b"\0")
            starts += [0] * (self._block_groups - len(stored))
        if at > self._end:
            raise _wrong_length(self._count)
        self.position = at


@cache
def _header_table(choices: tuple[int, ...]) -> list[bytes]:
    """Return, for each value of a header byte, the bits of its four groups."""
    return [bytes(choices[byte >> shift & 3] for shift in (0, 2, 4, 6)) for byte in range(256)]


@cache
def _field_table(bits: int) -> Bytes:
    """Return, for each value of a byte, the deltas that are packed into it."""
    shifts = range(8) if bits == 1 else range(8 - bits, -1, -bits)
    fields = [[byte >> shift & (1 << bits) - 1 for shift in shifts] for byte in range(256)]
    return np.array(fields, np.uint8)


@cache
def _sentinel_table(bits: int) -> bytes:
    """Return, for each value of a byte, how many of its deltas have a full byte after the group."""
    return bytes((_field_table(bits) == (1 << bits) - 1).sum(axis=1).tolist())


def _group_sizes(data: bytes, bits: int) -> bytes:
    """Return, for each position in the data, the size of a group that starts there."""
    packed = GROUP * bits // 8
    if bits in (0, 8):
        return bytes([packed]) * len(data)
    totals = np.frombuffer(b"\0" + data.translate(_sentinel_table(bits)), np.uint8)
    totals = totals.cumsum(dtype=np.uint8)
    return (totals[packed:] - totals[:-packed] + packed).tobytes()


def _unpack(groups: Bytes, bits: int) -> Bytes:
    """Return 16 deltas for each row, which holds the bytes from the start of a group on."""
    if bits == 8:
        return groups[:, :GROUP]
    packed = GROUP * bits // 8
    deltas: Bytes = _field_table(bits).take(groups[:, :packed], axis=0).reshape(-1, GROUP)
    is_sentinel = deltas == (1 << bits) - 1
    is_extra = np.arange(GROUP) < is_sentinel.sum(axis=1, keepdims=True)
    deltas[is_sentinel] = groups[:, packed : packed + GROUP][is_extra]
    return deltas


def _accumulate(deltas: Bytes, previous: Bytes, channels: bytes) -> Bytes:
    """Turn deltas into elements. A channel is four bytes of an element, and has its own mode."""
    rows = np.vstack([previous, deltas]).view("<u4")
    for mode in set(channels):
        chosen = np.frombuffer(channels, np.uint8) == mode
        words = np.ascontiguousarray(rows[:, chosen])
        if mode in (0, 1):
            parts = words.view("<u2" if mode else "<u1")
            parts[1:] = _unzigzag(parts[1:])
            parts.cumsum(axis=0, dtype=parts.dtype, out=parts)
        else:
            rotation = mode >> 4
            words[1:] = words[1:] >> rotation | words[1:] << (32 - rotation) % 32
            np.bitwise_xor.accumulate(words, axis=0, out=words)
        rows[:, chosen] = words
    return rows[1:].view(np.uint8)


def _unzigzag(codes: NDArray[Unsigned]) -> NDArray[Unsigned]:
    deltas: NDArray[Unsigned] = np.where(codes & 1, ~(codes >> 1), codes >> 1)
    return deltas


def _rounded(values: NDArray[np.floating], dtype: str) -> Bytes:
    """Round halves away from zero, and return the bytes of the integers."""
    whole: NDArray[np.int32] = (values + np.copysign(0.5, values)).astype(np.int32)
    return whole.astype(dtype).view(np.uint8)


def _octahedral(elements: Bytes) -> Bytes:
    """Return unit vectors as normalised integers. The fourth component passes through."""
    dtype = f"<i{elements.shape[1] // 4}"
    parts = elements.view(dtype).astype(np.float32)
    xy = parts[:, :2] / parts[:, 2:3]
    z = 1 - np.abs(xy).sum(axis=1, keepdims=True)
    vectors = np.hstack([xy - np.copysign(np.minimum(z, 0), xy), z])
    parts[:, :3] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * np.iinfo(dtype).max
    return _rounded(parts, dtype)


def _quaternion(elements: Bytes) -> Bytes:
    """Return unit quaternions as normalised shorts, from their three smallest components.

    For an object's rotations, Blender 5.2 states a stride of 16 but stores 8 bytes for each, with
    arbitrary bytes after the last. That is invalid, and works in meshoptimizer's decoder.
    """
    parts = elements.view("<i2").reshape(-1, 4)
    smallest = parts[:, :3] / (parts[:, 3:] | 3) * 0.5**0.5
    largest = np.sqrt(np.maximum(1 - np.square(smallest).sum(axis=1, keepdims=True), 0))
    order = (np.arange(4) - (parts[:, 3:] & 3)) % 4
    return _rounded(np.take_along_axis(np.hstack([largest, smallest]), order, 1) * 32767, "<i2")


def _exponential(elements: Bytes) -> Bytes:
    """Return floats, from 8 bits of exponent and 24 of mantissa."""
    words = elements.view("<i4")
    floats: NDArray[np.float32] = np.ldexp((words << 8 >> 8).astype("<f4"), words >> 24)
    return floats.view(np.uint8)


def _colour(elements: Bytes) -> Bytes:
    """Return RGBA as normalised integers, from YCoCg and an alpha that marks the precision."""
    size = elements.shape[1] // 4
    y, _, _, marked = elements.view(f"<u{size}").astype(np.int32).T
    _, co, cg, _ = elements.view(f"<i{size}").astype(np.int32).T
    one = (1 << np.frexp(marked)[1]) - 1
    alpha = marked & one >> 1
    colours = np.stack([y + co - cg, y + cg, y - co - cg, alpha << 1 | alpha & 1], axis=1)
    return _rounded(colours * ((256**size - 1) / one[:, None]), f"<u{size}")


FILTERS: dict[str, tuple[Callable[[Bytes], Bytes], Container[int]]] = {
    "OCTAHEDRAL": (_octahedral, (4, 8)),
    "QUATERNION": (_quaternion, (8, 16)),
    "EXPONENTIAL": (_exponential, ATTRIBUTE_STRIDES),
    "COLOR": (_colour, (4, 8)),
}
"""By name: the function, and the strides that it takes."""
