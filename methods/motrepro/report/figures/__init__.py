"""One module per kind of figure, each with `run(task, out)`, and the style that they share."""
