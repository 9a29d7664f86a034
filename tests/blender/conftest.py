import logging
from zlib import crc32

import pytest
from support import inside


def pytest_addoption(parser):
    parser.addoption(
        "--sample",
        type=int,
        metavar="N",
        help="run only the first case of one test in N, and none that is marked slow",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes too long under emulation for --sample")


def pytest_collection_modifyitems(config, items):
    if share := config.getoption("--sample"):
        first_cases = {}
        for item in items:
            is_chosen = crc32(item.originalname.encode()) % share == 0
            if is_chosen and not item.get_closest_marker("slow"):
                first_cases.setdefault((item.path, item.originalname), item)
        sample = list(first_cases.values())
        config.hook.pytest_deselected(items=[item for item in items if item not in sample])
        items[:] = sample


@pytest.fixture(autouse=True)
def empty_scene(capfd):
    """Blender prints an exception in a handler or hook and goes on, so look for those too."""
    logging.disable(logging.INFO)
    inside.reset()
    yield
    inside.reset()
    # After a failed import, the glTF add-on would go on logging to this test's closed streams.
    for name in ("glTFImporter", "glTFImporter_errors"):
        logging.getLogger(name).handlers.clear()
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed and "fails on" not in printed, printed


@pytest.fixture
def glb(tmp_path):
    return tmp_path / "scene.glb"


@pytest.fixture
def clipboard():
    yield
    inside.reset()
    inside.module("unloading").empty_clipboard()
