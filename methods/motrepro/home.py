"""Where the workflow, the docs and the reference results are: in the checkout, or inside an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
