"""From per-run counts to a table in each format."""
