"""What several stages share: from a task to its videos, models and trackers."""
