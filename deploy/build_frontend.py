"""Hatch's hook that builds the frontend into a wheel."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_BUNDLE = "workbench/static/app"


class FrontendHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # ./run builds it in place, whenever its sources change
        if not (shutil.which("node") and shutil.which("npm")):
            sys.exit(
                "Building textocr-workbench from source needs Node.js 22.12 or later, and there is "
                "no node or npm on the PATH. Install it (`conda install -c conda-forge nodejs`), "
                "or install a wheel, which needs none."
            )
        # In a copy, so that a server running from this checkout keeps its own bundle.
        self._scratch = tempfile.TemporaryDirectory()
        copy = Path(self._scratch.name, "frontend")
        installed = shutil.ignore_patterns("node_modules")
        shutil.copytree(Path(self.root, "frontend"), copy, ignore=installed)
        for step in ("ci --prefer-offline --no-audit --no-fund --loglevel=error", "run -s build"):
            if subprocess.run(["npm", *step.split()], cwd=copy, check=False).returncode:
                sys.exit(f"`npm {step}` failed. The frontend needs Node.js 22.12 or later.")
        build_data["force_include"][str(copy.parent / _BUNDLE)] = _BUNDLE
