import os
import sys
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from motrepro.errors import InputError
from motrepro.experiments.planning.checks import check_files, fetch_weights
from motrepro.garbage import kept_for_good
from motrepro.report.targets import Targets
from motrepro.yaml_files import read_yaml

WORKFLOW = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent
ENVIRONMENT = next(map(str, WORKFLOW.parent.glob("environment.yml")), None)  # an installed package has none
# One thread a job, so that a seed gives the same numbers on any number of cores. The allocator's settings keep freed
# tensors for reuse, which makes the backbone a third faster on Linux.
RUN_JOB = (
    "OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 "
    "MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=1000000000 "
    "python -m motrepro.experiments {params.task:q} {threads} 2>&1 | tee {log:q}"
)
GPU_JOB_CORES = 12  # one feeds the GPU, and the others decode frames

# Jobs use Snakemake's own Python, also when its environment is not activated.
os.environ.update(PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]))


@contextmanager
def without_traceback():
    try:
        yield
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)  # after a download, Snakemake would drop the text of an exit
        sys.exit(1)


with without_traceback(), kept_for_good():
    for path in workflow.config_settings.configfiles:  # Snakemake's own reader lets a repeated name pass
        read_yaml(Path(path))
    targets = Targets(WORKFLOW, config)

# Unlike Snakemake's own lock, this one ends with its process, so a killed run resumes without --unlock.
lock = FileLock(targets.work / "lock", blocking=False)


def prepare_run():
    with without_traceback():
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"another run is using {targets.work}. Wait for it to end.") from None
        jobs = targets.jobs_making(path for job in workflow.dag.needrun_jobs() for path in job.output)
        check_files(jobs)
        fetch_weights(jobs)


def record(stage):
    return str(targets.work / stage / "{name}" / "{fingerprint}.json")


def log_file(stage):
    return str(targets.work / "logs" / stage / "{name}-{fingerprint}.log")


def job_of_stage(stage):
    return lambda wildcards: targets.job(stage, wildcards)


def download_mark(data_set):
    return targets.work / "downloads" / data_set


def job_of_target(target):
    is_late = bool(target.undownloaded)  # its jobs are not yet known to prepare_run
    if is_late:  # the mark may be of a download that has since been deleted
        download_mark(target.undownloaded).unlink(missing_ok=True)

    def job(wildcards):
        nonlocal is_late
        fetched = set()
        while target.undownloaded not in {None, *fetched}:
            checkpoints.download.get(data_set=target.undownloaded)
            fetched.add(target.undownloaded)
            targets.plan_again()
        with without_traceback():
            if is_late:
                is_late = False
                fetch_weights(list(target.job.lineage.values()))
            return target.job

    return job


def files_of(named):
    return [target.outputs + target.records for target in named.values()]


def prerequisites(job):
    # Not ancient(): below a forced or interrupted job, Snakemake would then overlook jobs whose output is missing.
    return lambda wildcards: job(wildcards).prerequisites()


def task_file(job):
    return lambda wildcards: job(wildcards).task_file()


def gpus(job):
    return lambda wildcards: job(wildcards).gpus


def cores(job):
    return lambda wildcards: GPU_JOB_CORES if job(wildcards).gpus else 1


wildcard_constraints:
    name="[0-9a-f]+",
    fingerprint="[0-9a-f]+",
