# A target for each file in workflow/tables/.
for target, job in targets.tables.items():

    rule:
        name:
            target
        input:
            [ancient(path) for path in job.prerequisites()],
        output:
            results=targets.outputs(target),
            record=job.record,
        log:
            str(targets.work / "logs" / f"{target}.log"),
        conda:
            ENVIRONMENT
        params:
            task=lambda wildcards, job=job: job.task(),
        shell:
            RUN_JOB


rule tables:
    input:
        [job.record for job in targets.tables.values()],
        [path for target in targets.tables for path in targets.outputs(target)],
