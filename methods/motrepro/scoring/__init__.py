"""TrackEval's metrics under each benchmark's rules, direct measures of embeddings, and intervals."""
