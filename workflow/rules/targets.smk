# A rule for each file in workflow/tables/ and workflow/figures/.
for name, target in (targets.tables | targets.figures).items():
    job = job_of_target(target)

    rule:
        name:
            name
        input:
            prerequisites(job),
        output:
            results=target.outputs,
            record=target.records,
        log:
            str(targets.work / "logs" / f"{name}.log"),
        localrule: name in targets.tables
        conda:
            ENVIRONMENT
        threads: cores(job)
        resources:
            gpu=gpus(job),
        params:
            task=task_file(job),
        shell:
            RUN_JOB


rule tables:
    input:
        [target.outputs + target.records for target in targets.tables.values()],


rule figures:
    input:
        [target.outputs + target.records for target in targets.figures.values()],
