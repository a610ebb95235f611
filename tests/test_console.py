import logging
from types import SimpleNamespace

from avatar import console


def test_the_time_left_leaves_out_the_wait_for_the_first_step(monkeypatch):
    times, lines = iter([600, 660]), []
    monkeypatch.setattr(console, "time", SimpleNamespace(monotonic=lambda: next(times)))
    monkeypatch.setattr(console, "note", lines.append)
    with console.progress("Reading", 12) as advance:
        advance()
        advance()
    assert lines == ["Reading: 2 of 12, about 10.0 min left"]


def test_a_logged_error_holds_no_control_characters(capsys):
    fault = ValueError, ValueError("\x1b[2Jname"), None
    console.Warnings().handle(logging.makeLogRecord({"msg": "A request failed.", "exc_info": fault}))
    assert capsys.readouterr().err == "A request failed.\nValueError: [2Jname\n"
