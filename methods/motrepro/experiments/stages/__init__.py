"""One module per kind of job. Each has `run(task, out)`, which fills the folder `out`."""
