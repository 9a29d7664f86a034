import os
import shutil

import blenders
import pytest
from support.window import HEIGHT, WIDTH, Window


@pytest.fixture(scope="session")
def blender():
    if missing := [tool for tool in ("Xvfb", "xdotool", "import") if not shutil.which(tool)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(missing)}")
    with blenders.with_extension(blenders.find()) as installed:
        yield installed


@pytest.fixture(scope="module")
def shared_window(blender, tmp_path_factory, request):
    size = getattr(request.module, "SIZE", (WIDTH, HEIGHT))
    window = Window(blender, tmp_path_factory.mktemp("window"), size=size)
    yield window
    window.close()


@pytest.fixture
def window(shared_window):
    start = len(shared_window.output())
    yield shared_window
    assert "Traceback" not in shared_window.output()[start:]


@pytest.fixture(scope="session")
def screenshots(blender):
    """Where the pictures are left, for a person to look at."""
    folder = blenders.PROJECT / "build" / "screenshots" / "{}.{}".format(*blender.version())
    folder.mkdir(parents=True, exist_ok=True)
    return folder
