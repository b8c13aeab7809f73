# A rule for each file in workflow/tables/ and workflow/figures/, and for claims, report, regress and accept.
for name, target in targets.named.items():
    job = job_of_target(target)

    rule:
        name:
            name
        input:
            prerequisites(job),
            [source.outputs for source in target.sources],
        output:
            results=target.outputs,
            record=target.records,
        log:
            str(targets.work / "logs" / f"{name}.log"),
        localrule: name not in targets.figures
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
        files_of(targets.tables),


rule figures:
    input:
        files_of(targets.figures),
