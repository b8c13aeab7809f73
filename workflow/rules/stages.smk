# A rule for each module of motrepro.experiments.stages. motrepro.experiments.plan says what each job needs.
# The long jobs go first, so that no core waits for them at the end.
for stage, priority in {"draw": 3, "features": 2, "train": 1, "embed": 0, "probe": 0, "track": 0, "score": 0}.items():

    rule:
        name:
            stage
        input:
            prerequisites(stage),
        output:
            record(stage),
        log:
            log_file(stage),
        priority: priority
        conda:
            ENVIRONMENT
        params:
            task=task(stage),
        shell:
            RUN_JOB
