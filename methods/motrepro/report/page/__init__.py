"""One HTML file with all of a study's results."""
