import os
import pty
import subprocess
import sys
import time

from textocr import progress


def test_a_log_is_silent_on_quick_work_and_names_a_stage_that_lasts(capsys, monkeypatch):
    with progress.showing("Quick"):
        pass
    monkeypatch.setattr(progress, "_LOOK_SECONDS", 0.01)
    with progress.showing("Reading") as show:
        time.sleep(0.2)
        show("Storing", 1, 4)
        time.sleep(0.2)
    assert capsys.readouterr().err == "Reading\nStoring 1/4\n"


def test_a_terminal_gets_a_bar_whose_stage_stays_text():
    ours, theirs = pty.openpty()
    script = (
        "from textocr.progress import showing\n"
        "with showing('Reading') as show: show('[b]Storing', 1000, 4000)"
    )
    subprocess.run([sys.executable, "-c", script], stderr=theirs, env={"TERM": "xterm"}, check=True)
    shown = os.read(ours, 65536).decode()
    assert "[b]Storing" in shown
    assert "1,000/4,000" in shown
