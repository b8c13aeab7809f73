"""Whether a run's numbers are the reference's."""
