"""Open Blender with the extension, in a throw-away profile, and play the example.

Where there is no display, the example is played in the background instead.
"""

import os
import subprocess
import sys

import blenders


def main() -> int:
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & {
        k for k, v in os.environ.items() if v
    }
    script = blenders.PROJECT / "scripts" / "in_blender" / "play_example.py"
    try:
        with blenders.with_extension(blenders.find()) as blender:
            in_window = has_display and blender.has_window
            mode = [] if in_window else ["--background", "--python-exit-code", "1"]
            command = [*blender.command, *mode, "--python", str(script)]
            return subprocess.run(command, env=blender.environment()).returncode
    except (blenders.UnavailableError, blenders.FailedError) as why:
        print(why, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
