import logging

import pytest
from support import inside


@pytest.fixture(autouse=True)
def empty_scene(capfd):
    """Blender prints an exception in a handler or hook and goes on, so look for those too."""
    logging.disable(logging.INFO)
    inside.reset()
    yield
    inside.reset()
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed and "fails on" not in printed, printed
