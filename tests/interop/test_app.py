"""An app's commands, as a process."""

import json
import os
import pty
import signal
import subprocess
import time
from html.parser import HTMLParser

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from tools import BUILT

SALES = BUILT.parents[1] / "examples/sales_app"
SLOW = BUILT / "slow_app"


class App:
    def __init__(self, program, lake):
        self.command = [program, "--lake", lake]

    def __call__(self, *arguments, status=0):
        result = subprocess.run([*self.command, *arguments], capture_output=True, text=True, check=False)
        assert (result.returncode, result.stderr if status == 0 else "") == (status, "")
        return result.stdout + result.stderr

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def start(self, *arguments, **options):
        return subprocess.Popen([*self.command, *arguments], stdout=subprocess.DEVNULL, **options)

    def statuses(self, job):
        return [run["status"] for run in self.json("history", job)]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_job_runs_on_an_empty_lake_after_those_it_needs(tmp_path):
    app = App(SALES, tmp_path)
    assert "not checked until load_accounts has run" in app("check")
    app("run", "large_sales")
    runs = [(run["job"], run["why"], run["rows_read"], run["rows_written"]) for run in app.json("history")]
    assert runs == [
        ("load_accounts", "needed by large_sales", 12, 12),
        ("load_opportunities", "needed by large_sales", 40, 40),
        ("large_sales", "asked", 52, 6),
    ]
    assert DeltaTable(tmp_path / "Run_History__dll").to_pyarrow_table().num_rows == 3
    assert {job["result"] for job in app.json("check")} == {"ok"}
    assert {"Industry": "Banking", "Total": 242460.16} in app.json("show", "Large_Sales_by_Industry")["first_rows"]
    assert "Banking" not in app("preview", "large_sales", "--param", "above=1000000")
    assert 'cannot hold the value "many"' in app("run", "large_sales", "-p", "above=many", status=1)
    assert "large_sales" in app("run", "large_sale", status=2)

    app("refresh", "large_sales")
    app("rebuild", "large_sales")
    assert "a rebuild was asked for" in app.json("refresh", "large_sales")[0]["why"]
    assert [job["lag"] for job in app.json("status")] == [None, None, 0]
    assert app.json("list")[0]["schedule"] == "0 6 * * Mon-Fri Europe/Paris"


def test_commands_for_the_lake(tmp_path):
    app = App(SALES, tmp_path)
    app("run", "large_sales")
    assert [each["rows"] for each in app.json("objects")] == [12, 6, 40, 3]
    assert app("struct", "Account_Home").startswith("struct Account_Home {\n  std::optional<std::string> Id;")
    (tmp_path / "a.sql").write_text("\ufeffSELECT Id\r\nFROM Account_Home__dll WHERE Industri = 'x'")
    assert "a.sql:2:30: no column Industri" in app("check-sql", tmp_path / "a.sql", status=1)
    assert app.json("compact", "Run_History")[0]["files_merged"] == 3
    assert app.json("vacuum", "Run_History")[0]["files_removed"] == 0
    assert app.json("vacuum", "Run_History", "--hours", "0")[0]["files_removed"] > 0


@pytest.mark.parametrize(("how", "code", "status"), [(signal.SIGINT, 130, "cancelled"), (signal.SIGKILL, -9, "failed")])
def test_a_signal_leaves_the_target_intact(tmp_path, how, code, status):
    app = App(SLOW, tmp_path)
    app("run", "fill")
    endless = app.start("run", "fill", "--param", "below=1", stderr=subprocess.DEVNULL)
    try:
        eventually(lambda: app.statuses("fill")[-1] == "running")
        assert "running already" in app("run", "fill", status=1)
    finally:
        endless.send_signal(how)
    assert endless.wait() == code
    assert app.statuses("fill") == ["succeeded", status]
    assert DeltaTable(tmp_path / "Rows__dll").to_pyarrow_table().num_rows == 3


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    with App(SLOW, tmp_path).start("run", "fill", "--param", "below=1", stderr=theirs) as endless:
        os.close(theirs)
        seen = b""
        while b" rows" not in seen:
            seen += os.read(ours, 1000)
        endless.terminate()
    assert b"fill [" in seen


def test_serve_runs_a_missed_time_once_and_outlasts_a_failure(tmp_path):
    app = App(SLOW, tmp_path)
    app("run", "fill")
    history = DeltaTable(tmp_path / "Run_History__dll").to_pyarrow_table()
    row = history.to_pylist()[0]
    row |= {"RunId": "old", "Job": "broken", "Why": "schedule", "Started": row["Started"].replace(year=2020, day=1)}
    write_deltalake(tmp_path / "Run_History__dll", pa.Table.from_pylist([row], history.schema), mode="append")
    server = app.start("serve")
    try:
        eventually(lambda: "failed" in app.statuses("broken"))
        write_deltalake(tmp_path / "Rows__dll", pa.table({"Id": [7], "Text": ["late"]}), mode="append")
        eventually(lambda: ("Copy", 4) in [(each["name"], each["rows"]) for each in app.json("objects")])
    finally:
        server.terminate()
    assert server.wait() == 0
    assert app.statuses("copy") == ["succeeded"]
    assert app.statuses("broken").count("failed") <= 2  # a new minute may have begun


def test_data_in_pictures_stays_text(tmp_path):
    app = App(SLOW, tmp_path)
    app("run", "fill")
    app("report", "marked", tmp_path / "page.html")
    tags, words = set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = words.append
    parser.feed((tmp_path / "page.html").read_text())
    assert "svg" in tags
    assert not tags & {"script", "b", "i"}
    assert all(text in "".join(words) for text in ("</pre><script>", "<b>bold", '<i>"x"'))
    assert "A" not in [each["name"] for each in app.json("objects")]
    assert 'n1["#60;i#62;#34;x#34;"]\n  n0 --> n1' in app("explain", "marked", "--format", "mermaid")
    assert app("explain", "marked", "--format", "dot").count("n2 -> ") == 2
