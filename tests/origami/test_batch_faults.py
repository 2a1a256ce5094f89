"""Cases that hang or crash, and batches that are interrupted, with real processes."""

import signal
import subprocess
import sys

import pytest

import creaselab
from batch_faults import PATIENCE, Faults, column, has_ended, wait_for, write_patterns

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")
# A shell starts its background jobs with Ctrl-C ignored, and children inherit that.
COMMAND = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from creaselab.cli.main import main; sys.exit(main())"
)


@pytest.fixture
def faults(tmp_path, monkeypatch):
    faults = Faults(tmp_path / "faults")
    monkeypatch.setenv("PYTHONPATH", faults.path)
    monkeypatch.setenv("CREASELAB_THREADS", "4")
    yield faults
    faults.open_gate()


def test_a_crash_costs_only_its_row(tmp_path, faults):
    folder, out = write_patterns(tmp_path / "in", "segfault", "killed", "a", "b"), tmp_path / "out.csv"
    rows = creaselab.batch(folder, out, jobs=2, plot=None).rows
    assert [row["status"] for row in rows] == ["crashed", "crashed", "ok", "ok"]
    assert "signal 11" in rows[0]["reason"]
    assert "memory" in rows[1]["reason"]
    assert {entry[3:] for entry in faults.log} == {(2, 1)}, "four cores are shared between two jobs"
    assert creaselab.batch(folder, out, plot=None).reused == 4


def test_a_hang_costs_only_its_row_until_it_is_given_longer(tmp_path, faults):
    folder, out = write_patterns(tmp_path / "in", "a"), tmp_path / "out.csv"
    # The sound case is solved first, since on a busy machine it too could miss a short limit.
    creaselab.batch(folder, out, plot=None)
    write_patterns(folder, "a", "hang")
    for reused in (1, 2):
        assert creaselab.batch(folder, out, plot=None, time_limit=0.2).reused == reused
        assert column(out, "status") == ["ok", "timeout"]
    faults.open_gate()
    creaselab.batch(folder, out, plot=None)
    assert column(out, "status") == ["ok", "ok"]


@pytest.mark.parametrize("interruption", ["SIGINT", "SIGKILL"])
def test_an_interrupted_batch_resumes(interruption, tmp_path, faults):
    folder, out = write_patterns(tmp_path / "in", "a", "b", "hang", "c"), tmp_path / "out.csv"
    words = [sys.executable, "-c", COMMAND, "batch", folder, "-o", out, "-j", "1"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as command:
        try:
            worker, _ = faults.hanging()
            with pytest.raises(creaselab.InputError, match="another batch is writing this"):
                creaselab.batch(folder, out, restart=True)
            command.send_signal(getattr(signal, interruption))
            _, errors = command.communicate(timeout=PATIENCE)
        finally:
            command.kill()
    wait_for(lambda: has_ended(worker))
    if interruption == "SIGINT":
        assert (command.returncode, "Traceback" in errors) == (130, False)
        assert column(out, "title") == ["a", "b"]
    faults.open_gate()
    assert creaselab.batch(folder, out, jobs=1, plot=None).reused == 2
    assert column(out, "title") == ["a", "b", "hang", "c"]
    assert faults.begun == ["a", "b", "c", "hang", "hang"]
