import os
import subprocess
import sys
import zipfile

from support import ROOT


def test_the_wheel_runs_the_workflow_in_an_empty_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        wheel.extractall(tmp_path / "installed")
    (folder := tmp_path / "my földer").mkdir()

    def motrepro(*arguments):
        command = [sys.executable, "-c", "from motrepro.cli.main import main; main()", "run", *arguments]
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    redrawn = motrepro("report", "--study", "sample", "--reference", "--only", "table_A3")
    assert redrawn.returncode == 0, redrawn.stderr
    assert str(tmp_path / "installed" / "motrepro" / "bundled") in redrawn.stderr
    assert "LTD, UTL and TGA each add" in (folder / "results" / "sample-reference" / "report.html").read_text()
    assert "train" in motrepro("table_A3", "--dry-run").stdout
    for arguments, hint in ((["table_a3"], "table_A3"), (["table_A3", "--study", "smaple"], "sample")):
        refused = motrepro(*arguments)
        assert refused.returncode and f"Did you mean '{hint}'" in refused.stderr and "Traceback" not in refused.stderr
