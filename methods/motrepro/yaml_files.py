"""Reading the YAML of studies, tables and configs."""

from pathlib import Path
from typing import Any

import yaml

from motrepro.errors import InputError
from motrepro.files import read_text


class _Loader(yaml.CSafeLoader):
    """PyYAML would keep the last of two rows of one name, and drop the other."""

    def construct_document(self, node: yaml.Node) -> Any:
        _refuse_repeats(node)
        return super().construct_document(node)


def _refuse_repeats(node: yaml.Node) -> None:
    if isinstance(node, yaml.MappingNode):
        for place, (key, value) in enumerate(node.value):
            if any(key.value == earlier.value for earlier, _ in node.value[:place]):
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} has {key.value!r} a second time. Rename one.")
            _refuse_repeats(value)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeats(item)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(read_text(path), _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold names with values.")
    return content
