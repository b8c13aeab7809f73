"""A user's own tracker, results, detections or embeddings, as a row of a table."""
