# A rule for each module of motrepro.experiments.stages. motrepro.experiments.plan says what each job needs.
# Long chains go first, so that no core waits for them at the end.
PRIORITIES = {"draw": 5, "features": 4, "gan": 3, "train_with_gan": 2, "train": 1}

for stage in [*PRIORITIES, "embed", "track", "score", "probe", "associations", "warp", "speed"]:

    rule:
        name:
            stage
        input:
            prerequisites(job_of_stage(stage)),
        output:
            record(stage),
        log:
            log_file(stage),
        priority: PRIORITIES.get(stage, 0)
        conda:
            ENVIRONMENT
        # A timed job holds every core, so that nothing runs beside it.
        threads: (workflow.cores or 1) if stage == "speed" else 1
        params:
            task=argument(job_of_stage(stage)),
        shell:
            RUN_JOB
