"""One module per tracker. Each has its constants as a NamedTuple, and a `step` that handles one frame."""
