"""Reading the YAML of studies, tables and configs."""

from pathlib import Path
from typing import Any

import yaml

from motrepro.errors import InputError
from motrepro.files import read_text


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(read_text(path), yaml.CSafeLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold names with values.")
    return content
