# The same pinned versions as `make venv`. Snakemake is not on conda-forge, so pip installs everything.
name: motrepro
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .[dev]
