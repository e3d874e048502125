"""Builds the `rollgrade` command from the repository's source, and puts it in the package."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CARRIED = "rollgrade/_command"
SCRIPTS = ("scripts/build-report-page.mjs", "scripts/bundle-command.mjs")
# Of the development packages, the bundler and the one library that is always bundled.
BUILD_PACKAGES = ("esbuild", "eld", "@cortex-js/compute-engine")


class NotBuiltError(Exception):
    """Says why, in a sentence."""


class CommandHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        root = Path(self.root)
        in_source = root / "src" / CARRIED
        if (root / "PKG-INFO").exists():
            # An sdist has the command already, and not its source.
            built = in_source
        else:
            built = Path(self.scratch.name, "command")
            try:
                build(root.parent.parent, Path(self.scratch.name, "source"), built)
            except NotBuiltError as error:
                # The client is still of use with a server elsewhere. local_server shows this if it is called.
                self.app.display_warning(f"The package will have no server. {error}")
                shutil.rmtree(built, ignore_errors=True)
                built.mkdir()
                (built / "not-built.txt").write_text(str(error), encoding="utf-8")
        if version != "editable":
            target = f"src/{CARRIED}" if self.target_name == "sdist" else CARRIED
            build_data["force_include"][str(built)] = target
        elif built != in_source:
            shutil.rmtree(in_source, ignore_errors=True)
            shutil.copytree(built, in_source)

    def finalize(self, *_: Any) -> None:
        self.scratch.cleanup()


def build(repository: Path, copy: Path, built: Path) -> None:
    """Works in a copy, so that the repository's own node_modules is neither read nor changed."""
    if not (repository / SCRIPTS[-1]).is_file():
        raise NotBuiltError("It was built from a folder that is not inside the rollgrade repository.")
    node, npm = shutil.which("node"), shutil.which("npm")
    if node is None or npm is None:
        raise NotBuiltError("Node.js and npm were not both on the PATH when it was built.")

    shutil.copytree(repository / "src", copy / "src")
    (copy / "scripts").mkdir()
    for name in (*SCRIPTS, "package-lock.json", "tsconfig.json"):
        shutil.copy(repository / name, copy / name)
    package = json.loads((repository / "package.json").read_text(encoding="utf-8"))
    package["devDependencies"] = {name: package["devDependencies"][name] for name in BUILD_PACKAGES}
    (copy / "package.json").write_text(json.dumps(package), encoding="utf-8")

    quietly = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"]
    run([npm, "ci", "--include=dev", "--include=optional", *quietly], copy)
    run([node, SCRIPTS[0]], copy)
    run([node, SCRIPTS[1], str(built)], copy)


def run(command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode != 0:
        name = f"{Path(command[0]).name} {command[1]}"
        raise NotBuiltError(f"`{name}` failed when it was built:\n{done.stderr.strip()[-2000:]}")
