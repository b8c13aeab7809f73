"""What produced a result: the version of the code, and the hardware."""

import os
import platform
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from motrepro.home import HOME


def code_version() -> dict[str, str | None]:
    """The commit is that of our own checkout, marked -dirty if it has changes; None for an installed package."""
    commit = None
    if (HOME / ".git").exists() and shutil.which("git"):
        command = ["git", "--no-optional-locks", "describe", "--always", "--dirty", "--abbrev=12"]
        commit = subprocess.run(command, cwd=HOME, capture_output=True, text=True).stdout.strip() or None
    return {"motrepro": metadata.version("motrepro"), "commit": commit, "python": platform.python_version()}


def hardware() -> dict[str, str | int | None]:
    cpuinfo, torch = Path("/proc/cpuinfo"), sys.modules.get("torch")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "processor": model[1] if model else platform.processor(),
        "gpu": torch.cuda.get_device_name() if torch and torch.cuda.is_initialized() else None,
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }
