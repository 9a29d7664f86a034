"""The meshopt decoder, against meshoptimizer's encoder and decoder."""

from contextlib import suppress

import numpy as np
import optimisers
import pytest
from flowgraph_core.attach.compression import compress, exponential
from flowgraph_core.formats.gltf import meshopt
from flowgraph_core.formats.gltf.meshopt import MeshoptError, decode
from hypothesis import given
from hypothesis import strategies as st
from optimisers import Stream
from support.compressed import needs_node

COUNTS = (1, 15, 16, 17, 255, 256, 257, 700)


def channel(random, count):
    """Four bytes an element, of a kind for which the encoder has a mode."""
    kind, reach = random.integers(4), 2 ** random.integers(9)
    steps = random.integers(reach, size=(count, 4)) * (random.random((count, 4)) < random.random())
    if kind == 0:
        return steps.cumsum(axis=0).astype("<u1")
    if kind == 1:
        return (steps[:, :2] * 5).cumsum(axis=0).astype("<u2").view(np.uint8)
    if kind == 2:
        return (steps[:, :1] << random.integers(24)).astype("<u4").view(np.uint8)
    return random.integers(256, size=(count, 4), dtype=np.uint8)


def streams():
    random = np.random.default_rng(0)
    for count in COUNTS:
        for stride in (4, 8, 12, 36, 64, 256):
            data = np.hstack([channel(random, count) for _ in range(stride // 4)]).tobytes()
            yield from (Stream(data, count, stride, version=version) for version in (0, 1))
        for stride, most in ((2, 100), (2, 2**16), (4, 2**29)):
            data = random.integers(most, size=count).astype(f"<u{stride}").tobytes()
            yield Stream(data, count, stride, "INDICES")
    for name, stride, bits, width in (
        *(("OCTAHEDRAL", stride, bits, 3) for stride, bits in ((4, 4), (4, 8), (8, 10), (8, 16))),
        *(("QUATERNION", 8, bits, 4) for bits in (4, 12, 16)),
        *(("COLOR", stride, bits, 4) for stride, bits in ((4, 5), (4, 8), (8, 10), (8, 16))),
        *(("EXPONENTIAL", 16, bits, 4) for bits in (1, 12, 24)),
    ):
        rows = random.uniform(0 if name == "COLOR" else -1, 1, (300, 4))
        if name == "EXPONENTIAL":
            rows *= 10.0 ** random.integers(-20, 20, rows.shape)
        elif name != "COLOR":
            rows[:, :width] /= np.linalg.norm(rows[:, :width], axis=1, keepdims=True)
        yield Stream(rows.astype("<f4").tobytes(), 300, stride, filter=name, bits=bits, version=1)


@pytest.fixture(scope="module")
def cases():
    """Each stream, with its compressed data and what meshoptimizer decodes from that."""
    every = list(streams())
    return [(each, *pair) for each, pair in zip(every, optimisers.encode(every), strict=True)]


def decoded(stream, data):
    return decode(data, stream.elements, stream.stride, stream.mode, stream.filter)


@needs_node
@pytest.mark.parametrize("blocks", [1, meshopt.BATCH_BLOCKS])
def test_data_without_a_filter_comes_back_exactly(cases, blocks, monkeypatch):
    monkeypatch.setattr(meshopt, "BATCH_BLOCKS", blocks)
    channel_modes = set()
    for stream, data, _ in cases:
        if stream.filter == "NONE":
            assert decoded(stream, data) == stream.data, stream[1:]
            channel_modes.update(data[-stream.stride // 4 :] if stream.version else ())
    assert channel_modes > {0, 1, 2}, "the cases should have each channel mode, and a rotation"


@needs_node
@pytest.mark.parametrize("name", meshopt.FILTERS)
def test_a_filter_agrees_with_meshoptimizer(cases, name):
    """The specification allows one unit in the last place, except for the exponential filter."""
    for stream, data, expected in cases:
        if stream.filter == name:
            dtype = f"<{'u' if name == 'COLOR' else 'i'}{stream.stride // 4}"
            ours, theirs = (np.frombuffer(x, dtype) for x in (decoded(stream, data), expected))
            error = np.abs(ours.astype(np.int64) - theirs).max()
            assert error <= (0 if name == "EXPONENTIAL" else 1), stream[1:]


@needs_node
def test_data_that_is_cut_short_or_too_long_is_refused(cases):
    for stream, data, _ in cases:
        for wrong in (b"", data[:1], data[: len(data) // 2], data[:-1], data + b"\0"):
            with pytest.raises(MeshoptError):
                decoded(stream, wrong)


@needs_node
@given(st.data())
def test_damaged_data_is_refused_or_has_the_stated_size(cases, choices):
    stream, data, _ = cases[choices.draw(st.integers(0, len(cases) - 1))]
    damaged, places = bytearray(data), st.integers(0, len(data) - 1)
    for at, byte in choices.draw(st.dictionaries(places, st.integers(0, 255))).items():
        damaged[at] = byte
    with suppress(MeshoptError):
        assert len(decoded(stream, bytes(damaged))) == stream.elements * stream.stride


@pytest.mark.filterwarnings("error")
@given(st.binary(min_size=8, max_size=8), st.sampled_from(["NONE", *meshopt.FILTERS]))
def test_a_filter_takes_any_element(element, name):
    all_zero = b"\xa1\xaa\xaa" + (element + bytes(2)).rjust(24, b"\0")
    result = decode(all_zero, 3, 8, "ATTRIBUTES", name)
    assert result == (element if name == "NONE" else result[:8]) * 3


@pytest.mark.parametrize(
    ("data", "count", "stride", "mode", "name", "words"),
    [
        (b"\xa2" + bytes(40), 1, 4, "ATTRIBUTES", "NONE", "known header"),
        (b"\xa1\xaa" + bytes(23) + b"\3", 1, 4, "ATTRIBUTES", "NONE", "channel mode"),
        (b"\xa0" + bytes(40), 2**31, 256, "ATTRIBUTES", "NONE", "exactly 2,147,483,648"),
        (b"\xd1" + b"\x80" * 5 + bytes(5), 1, 4, "INDICES", "NONE", "damaged"),
        (b"", 0, 4, "ATTRIBUTES", "NONE", "count of 1 or more"),
        (b"", 1, 6, "ATTRIBUTES", "NONE", "6 does not suit the mode ATTRIBUTES"),
        (b"", 1, 4, "ATTRIBUTES", "QUATERNION", "4 does not suit the filter QUATERNION"),
        (b"", 1, 4, "INDICES", "COLOR", 'the filter NONE, but found "COLOR"'),
        (b"", 1, 4, "ATTRIBUTES", [], "Expected the filter"),
        (b"", 3, 2, "TRIANGLES", "NONE", 'found "TRIANGLES"'),
    ],
)
def test_a_refusal_says_why(data, count, stride, mode, name, words):
    with pytest.raises(MeshoptError, match=words):
        decode(data, count, stride, mode, name)


@pytest.mark.parametrize("stride", [4, 12, 64])
def test_what_attach_compresses_decodes_to_the_same(stride):
    random = np.random.default_rng(stride)
    for count in COUNTS:
        data = np.hstack([channel(random, count) for _ in range(stride // 4)])
        assert decode(compress(data), count, stride, "ATTRIBUTES") == data.tobytes()


@pytest.mark.parametrize("size", [0, 1e-38, 1e-3, 1, 500])
def test_what_attach_rounds_stays_near(size):
    values = (np.random.default_rng(0).uniform(-1, 1, (50, 3)) * size).astype("<f4")
    stream = compress(exponential(values).view(np.uint8))
    found = np.frombuffer(decode(stream, 50, 12, "ATTRIBUTES", "EXPONENTIAL"), "<f4")
    assert np.abs(found - values.ravel()).max() <= 4e-5
    assert exponential(values + 600) is None
