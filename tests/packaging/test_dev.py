"""The promises of ./dev."""

import hashlib
import os
import platform
import subprocess
from pathlib import Path

import duckdb
import pytest
from deltalake import DeltaTable

ROOT = Path(__file__).parents[2]


def dev(*arguments, **options):
    return subprocess.run([ROOT / "dev", *arguments], capture_output=True, text=True, check=False, **options)


def test_demo_leaves_its_table_in_the_lake(tmp_path):
    files = [ROOT / "examples/data" / name for name in ("Opportunity.csv", "Account.csv")]
    result = dev("demo", *files, "lake", cwd=tmp_path)
    assert result.stdout.startswith("Industry"), result.stderr
    expected = duckdb.execute(
        """SELECT Industry, sum(Amount::DECIMAL(18, 2)) FROM read_csv(?, all_varchar = true) o
           JOIN read_csv(?) a ON AccountId = a.Id WHERE Amount::DECIMAL(18, 2) > 30000 GROUP BY ALL""",
        [str(file) for file in files],
    ).fetchall()
    rows = DeltaTable(tmp_path / "lake/Large_Sales_by_Industry__dll").to_pyarrow_table().to_pylist()
    assert sorted(rows, key=str) == sorted(({"Industry": name, "Total": total} for name, total in expected), key=str)


def test_run_builds_only_when_needed_and_prints_only_the_program(tmp_path):
    source = tmp_path / "odd $name.cpp"
    source.write_text('#include <cstdio>\n#include "code.h"\nint main(int, char** v) { std::puts(v[0]); return CODE; }')
    (tmp_path / "code.h").write_text("#define CODE 3")
    first = dev("run", source.name, cwd=tmp_path)
    assert (first.returncode, first.stderr) == (3, "")
    binary = Path(first.stdout.strip())
    built = binary.stat().st_mtime_ns
    assert subprocess.run([binary], env={}, capture_output=True, check=False).returncode == 3
    assert dev("run", source).stdout == first.stdout
    assert binary.stat().st_mtime_ns == built

    (tmp_path / "code.h").write_text("#define CODE unknown")
    failed = dev("run", source)
    assert (failed.returncode != 0, failed.stdout) == (True, "")
    assert "unknown" in failed.stderr
    assert "ninja" not in failed.stderr


@pytest.mark.parametrize("intact", [True, False])
def test_micromamba_is_fetched_when_no_installer_is_on_the_path(tmp_path, intact):
    # A stand-in for the release: it makes an environment whose python is echo.
    installer = b'#!/bin/sh\nmkdir -p "$4/bin" && ln -s /bin/echo "$4/bin/python"\n'
    name = "micromamba-linux-" + {"x86_64": "64"}.get(platform.machine(), platform.machine())
    (tmp_path / name).write_bytes(installer)
    (tmp_path / f"{name}.sha256").write_text(hashlib.sha256(installer if intact else b"other").hexdigest())
    folders = [
        f
        for f in os.environ["PATH"].split(":")
        if not any((Path(f) / n).exists() for n in ("micromamba", "mamba", "conda"))
    ]
    environment = {
        "PATH": ":".join(folders),
        "MILLRACE_TOOLCHAIN": str(tmp_path / "toolchain"),
        "MILLRACE_MICROMAMBA_RELEASE": tmp_path.as_uri(),
    }
    result = dev("python", "hello", env=environment)
    assert "no micromamba, mamba or conda is on PATH" in result.stderr
    assert (result.stdout, "checksum" in result.stderr) == (("hello\n", False) if intact else ("", True))
