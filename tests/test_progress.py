import io
import logging

from accentkaldi import progress


def test_a_log_gets_ever_fewer_lines_each_with_the_time_left(monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    clock = [0]
    monkeypatch.setattr(progress, "monotonic", lambda: clock[0])
    for _ in progress.tracked(range(20), "quick", 20):
        clock[0] += 1
    assert not caplog.messages
    for _ in progress.tracked(range(3600), "frames", 3600):
        clock[0] += 1
    assert len(caplog.messages) == 10
    assert caplog.messages[4] == "  frames: 13% done, about 52 min left"


def test_a_terminal_gets_a_bar_with_the_time_left(monkeypatch):
    terminal, clock = io.StringIO(), [0]
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setattr("tqdm.std.time", lambda: clock[0])
    with progress.progress("frames", 4) as reach:
        clock[0] = 60
        reach(1)
    assert "frames:  25%" in terminal.getvalue() and "03:00 left" in terminal.getvalue()
