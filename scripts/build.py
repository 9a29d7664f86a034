"""Build the extension's zip into dist/. To install it, drop it into a Blender window."""

import argparse
import shutil
import sys
from pathlib import Path

import blenders

DIST = blenders.PROJECT / "dist"


def build_repository(blender: blenders.Blender, archive: Path) -> Path:
    """Make the folder anew, since an index may offer only one version to each Blender."""
    folder = DIST / "repository"
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    shutil.copy(archive, folder)
    blender.extension("server-generate", "--repo-dir", folder, "--html")
    return folder / "index.json"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blender", help=blenders.CHOICE)
    parser.add_argument(
        "--repository",
        action="store_true",
        help="also replace dist/repository with a static extension repository, "
        "from which Blender installs and updates",
    )
    options = parser.parse_args()
    try:
        with blenders.with_clean_profile(blenders.find(options.blender)) as blender:
            archive = blenders.build_zip(blender, DIST)
            print(archive)
            if options.repository:
                print(build_repository(blender, archive))
    except (blenders.UnavailableError, blenders.FailedError, OSError) as why:
        print(why, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
