# A rule for each file in workflow/tables/ and workflow/figures/.
for name, target in (targets.tables | targets.figures).items():

    rule:
        name:
            name
        input:
            prerequisites(job_of_target(target)),
        output:
            results=target.outputs,
            record=target.records,
        log:
            str(targets.work / "logs" / f"{name}.log"),
        conda:
            ENVIRONMENT
        params:
            task=argument(job_of_target(target)),
        shell:
            RUN_JOB


rule tables:
    input:
        [target.outputs + target.records for target in targets.tables.values()],


rule figures:
    input:
        [target.outputs + target.records for target in targets.figures.values()],
