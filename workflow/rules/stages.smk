# A rule for each module of motrepro.experiments.stages. motrepro.experiments.planning.plan says what each job needs.
# Long chains go first, so that no core waits for them at the end.
PRIORITIES = {
    "draw": 6,
    "features": 5,
    "transitions": 4,
    "gan": 4,
    "detector": 3,
    "joint": 2,
    "train_with_gan": 2,
    "train": 1,
}
MEASURES = [
    "detect",
    "embed",
    "track",
    "score",
    "same_detections",
    "submit",
    "probe",
    "associations",
    "warp",
    "first_round",
    "policy",
    "label",
    "budget",
]
TIMED = ["speed", "joint_speed", "tracking_speed"]  # these hold every core, so that nothing runs beside them

for stage in [*PRIORITIES, *MEASURES, *TIMED]:
    job = job_of_stage(stage)

    rule:
        name:
            stage
        input:
            prerequisites(job),
        output:
            record(stage),
        log:
            log_file(stage),
        priority: PRIORITIES.get(stage, 0)
        conda:
            ENVIRONMENT
        threads: (workflow.resource_settings.cores or 1) if stage in TIMED else cores(job)
        resources:
            gpu=gpus(job),
        params:
            task=task_file(job),
        shell:
            RUN_JOB
