"""`make bench DATA=DIR`: each piece of work beside its peer, in one run, and the ratio of their times."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import pytest
from tabulate import tabulate

os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
# A child counts its parent's memory as its own peak, so a small process starts the command.
_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", status, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
"""
_RESULTS = defaultdict(list)  # by work: name, seconds, whether the peer, and a note


def pytest_addoption(parser):
    parser.addoption("--data", default="data", help="The data folder of the study sample.")


@pytest.fixture(scope="session")
def data(request):
    if not (folder := Path(request.config.getoption("--data")).expanduser().absolute()).is_dir():
        pytest.skip("needs the data of the study sample: make bench DATA=DIR")
    return folder


@pytest.fixture
def timed(benchmark):
    """Times a function, and returns its result. `scale` multiplies the time, where a part stands for the whole."""

    def run(work, name, function, rounds=7, peer=False, warm=True, scale=1, note=lambda result, seconds: ""):
        benchmark.group = work
        result = benchmark.pedantic(function, rounds=rounds, warmup_rounds=int(warm))
        seconds = benchmark.stats.stats.median
        _RESULTS[work].append((name, scale * seconds, peer, note(result, seconds)))
        return result

    return run


@pytest.fixture
def timed_command(timed, tmp_path):
    """Times a command from its start to its end, and notes its memory and its busy cores."""

    def run(work, name, command, environment=(), **options):
        def once():
            with (log := tmp_path / "output").open("w") as output:
                start, launched = time.perf_counter(), [sys.executable, "-S", "-c", _LAUNCHER, *command]
                subprocess.run(launched, cwd=tmp_path, env=os.environ | dict(environment), stdout=output, stderr=output)
            status, kilobytes, seconds = map(float, log.read_text().split()[-3:])
            assert status == 0, log.read_text()[-3000:]
            return kilobytes / 1024, seconds / (time.perf_counter() - start)

        timed(work, name, once, note=lambda result, _: "{:.0f} MB, {:.2f} cores".format(*result), **options)

    return run


def pytest_terminal_summary(terminalreporter):
    lines = []
    for work, results in _RESULTS.items():
        peer = sum(seconds for _, seconds, is_peer, _ in results if is_peer)
        for name, seconds, is_peer, note in results:
            ratio = "peer" if is_peer else f"{peer / seconds:.2f}" if peer else ""
            lines.append([work, name, f"{seconds:.4g}", ratio, note])
    header = ["work", "by", "median seconds", "times as fast", ""]
    terminalreporter.write_line(tabulate(lines, header, disable_numparse=True))
