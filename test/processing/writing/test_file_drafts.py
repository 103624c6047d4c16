"""File handling without QGIS or GDAL, so that it also runs on Windows."""

import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from movesig.core.errors import Cancelled, InputError
from movesig.core.progress import silent
from movesig.processing.writing import locks
from movesig.processing.writing.drafts import Draft, Drafts
from movesig.processing.writing.file_drafts import FileDraft, refuse_unwritable

ON_WINDOWS = sys.platform == "win32"


@contextmanager
def run(*paths, text="new", progress=silent):
    drafts = Drafts()
    with drafts.publishing(progress):
        for path in paths:
            drafts.of(path, lambda path=path: FileDraft("OUTPUT", path)).path.write_text(text)
        yield drafts


def texts(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "Zoë's a.gpkg").write_text("earlier")
    return tmp_path / "Zoë's a.gpkg"


def killed(target, step=""):
    """A run that dies without any cleaning up, after `step`."""
    script = (
        f"import os, sys; sys.path[:] = {sys.path!a}; from pathlib import Path; "
        "from contextlib import ExitStack; "
        "from movesig.processing.writing.file_drafts import FileDraft; "
        f"draft = FileDraft('OUTPUT', Path({str(target)!a})); draft.path.write_text('new'); "
        f"assert not {{'qgis', 'osgeo'}} & set(sys.modules); {step or 'pass'}; os._exit(9)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=b"", capture_output=True)
    assert done.returncode == 9, done.stderr


def test_nothing_changes_until_the_run_has_succeeded(earlier, tmp_path):
    (tmp_path / f"{earlier.name}-wal").write_text("of the earlier file")
    with run(earlier, tmp_path / "b.csv"):
        assert earlier.read_text() == "earlier"
        assert not (tmp_path / "b.csv").exists()
    assert texts(tmp_path) == {earlier.name: "new", "b.csv": "new"}


@pytest.mark.parametrize("step", ["prepare", "swap", "commit"])
def test_a_failure_in_any_step_leaves_all_files_as_they_were(step, earlier, tmp_path):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No room")

    (tmp_path / f"{earlier.name}-wal").write_text("of the earlier file")
    before = texts(tmp_path)
    with (
        pytest.raises(InputError, match="TABLE could not be written: No room"),
        run(earlier, tmp_path / "b.csv") as drafts,
    ):
        setattr(drafts.of("table", lambda: Draft("TABLE")), step, fail)
    assert texts(tmp_path) == before


def test_the_next_run_removes_a_killed_run_s_draft(earlier, tmp_path):
    killed(earlier)
    assert earlier.read_text() == "earlier"
    assert len(texts(tmp_path)) > 1
    refuse_unwritable(tmp_path / "other.csv", "OUTPUT")
    assert texts(tmp_path) == {earlier.name: "earlier"}


def test_the_earlier_file_outlives_a_run_killed_while_it_swaps(earlier, tmp_path):
    killed(earlier, "draft.swap(ExitStack())")
    refuse_unwritable(earlier, "OUTPUT")
    assert [path.read_text() for path in tmp_path.glob(".movesig-*/old/*")] == ["earlier"]


def test_a_living_run_keeps_its_draft(earlier, tmp_path):
    with run(earlier):
        killed(tmp_path / "other.csv")
        refuse_unwritable(tmp_path / "other.csv", "OUTPUT")
    assert texts(tmp_path) == {earlier.name: "new"}


def test_runs_in_one_folder_take_turns(tmp_path):
    counter = tmp_path / "count"
    counter.write_text("0")

    def add_one(_):
        def count():
            seen = int(counter.read_text())
            time.sleep(0.01)
            counter.write_text(str(seen + 1))

        with run(tmp_path / "a.csv") as drafts:
            drafts.last_checks.append(count)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(12)))
    assert texts(tmp_path) == {"count": "12", "a.csv": "new"}


def test_waiting_for_a_turn_can_be_cancelled(earlier, tmp_path):
    def cancel(_):
        raise Cancelled("Cancelled.")

    lock = locks.Lock(tmp_path / ".movesig-swap.lock").wait()
    with pytest.raises(Cancelled), run(earlier, progress=cancel):
        pass
    lock.release()
    assert texts(tmp_path) == {earlier.name: "earlier"}


def test_a_drive_without_locks_is_written_to(earlier, tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOLCK, "No locks")

    monkeypatch.setattr(locks, "_lock", refuse)
    with run(earlier), run(tmp_path / "b.csv"):
        pass
    assert texts(tmp_path) == {earlier.name: "new", "b.csv": "new"}


def test_a_read_only_folder_is_refused_at_once(tmp_path, monkeypatch):
    """Root may write anywhere, so the refusal is played. On Windows `os.access` does not see it."""
    tries = []

    def deny(*arguments, **_):
        tries.append(arguments)
        assert len(tries) < 100
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(Path, "open", deny)
    monkeypatch.setattr(os, "mkdir", deny)
    with pytest.raises(InputError, match="OUTPUT could not be written: Access is denied"):
        refuse_unwritable(tmp_path / "a.csv", "OUTPUT")


def test_results_get_the_rights_of_any_new_file(earlier, tmp_path, monkeypatch):
    modes, make = [], Path.mkdir
    monkeypatch.setattr(Path, "mkdir", lambda p, mode=0o777: (modes.append(mode), make(p, mode)))
    with run(tmp_path / "b.csv"):
        pass
    assert (tmp_path / "b.csv").stat().st_mode == earlier.stat().st_mode
    assert (0o700 in modes) != ON_WINDOWS  # there it means an access list that files inherit


@pytest.mark.skipif(not ON_WINDOWS, reason="other systems replace open files")
class TestOpenFiles:
    def test_refused_before_the_work(self, earlier):
        with earlier.open():
            refuse_unwritable(earlier, "OUTPUT", whole=False)
            with pytest.raises(InputError, match="open in QGIS or another program"):
                refuse_unwritable(earlier, "OUTPUT")
        refuse_unwritable(earlier, "OUTPUT")

    def test_opened_during_the_work(self, earlier, tmp_path):
        (tmp_path / "b.csv").write_text("earlier")
        with earlier.open(), pytest.raises(InputError), run(tmp_path / "b.csv", earlier):
            pass
        assert texts(tmp_path) == {earlier.name: "earlier", "b.csv": "earlier"}

    def test_a_draft_that_is_still_open_goes_with_the_next_run(self, earlier, tmp_path):
        draft = FileDraft("OUTPUT", earlier)
        with draft.path.open("w"):
            draft.discard()
        refuse_unwritable(earlier, "OUTPUT")
        assert texts(tmp_path) == {earlier.name: "earlier"}
