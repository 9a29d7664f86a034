"""Build the extension's zips into dist/. To install one, drop it into a Blender window."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import blenders
import wheels

DIST = blenders.PROJECT / "dist"


def build_zips(blender: blenders.Blender, with_physics: bool) -> tuple[Path, list[Path]]:
    """Return the zip that suits every platform, and a smaller one for each platform."""
    every_wheel = wheels.fetch(wheels.PLATFORMS) if with_physics else []
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        plain = blenders.build_zip(blender, Path(folder))
        universal, single = wheels.pack(plain, DIST / plain.name, every_wheel), []
        for platform in wheels.PLATFORMS if with_physics else ():
            archive = DIST / f"{plain.stem}-{platform.replace('-', '_')}.zip"
            single.append(wheels.pack(plain, archive, wheels.fetch([platform]), platform))
    blender.extension("validate", universal)
    return universal, single


def build_repository(blender: blenders.Blender, archives: list[Path]) -> Path:
    """Make the folder anew, since an index may offer only one version to each Blender."""
    folder = DIST / "repository"
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    for archive in archives:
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
    parser.add_argument(
        "--no-physics",
        action="store_true",
        help="build one zip without the physics engine, which needs no download",
    )
    options = parser.parse_args()
    try:
        with blenders.with_clean_profile(blenders.find(options.blender)) as blender:
            universal, single = build_zips(blender, not options.no_physics)
            print(universal, *single, sep="\n")
            if options.repository:
                print(build_repository(blender, single or [universal]))
    except (blenders.UnavailableError, blenders.FailedError, OSError) as why:
        print(why, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
