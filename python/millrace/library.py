"""A library of compiled pipelines, in this process."""

import ctypes
import datetime
import decimal
import hashlib
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

_OPEN = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_char_p, ctypes.c_void_p)
_REPLY = ctypes.CFUNCTYPE(None, ctypes.c_char_p)
_ArrowArrayStream = ctypes.c_void_p * 5
_RELEASE = 3

# The loader keeps the first file that it saw under a path, so that is the one to remember.
_digests: dict[Path, str] = {}


class Error(Exception):
    """What millrace::error is in C++: its message names the node and the cause."""


def spelled(name: str, value: object) -> str:
    """A value as the library parses it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, str | int | float | decimal.Decimal):
        return str(value)
    raise TypeError(f"the argument {name} is a {type(value).__name__}, which is neither a value nor a table")


class Library:
    """Keyword arguments are values, paths, or tables: anything that gives an Arrow stream, as pyarrow and Polars do."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).resolve()
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        loaded = ctypes.CDLL(str(self.path))
        if _digests.setdefault(self.path, digest) != digest:
            raise Error(f"{self.path} has changed since this process loaded it; start Python or Spark again")
        if not hasattr(loaded, "millrace_call_1"):
            raise Error(f"{self.path} was not built by this version's millrace_add_library")
        self.digest = digest
        self._call = loaded.millrace_call_1
        self._call.argtypes = [ctypes.c_char_p, _OPEN, ctypes.c_void_p, _REPLY]
        self._call.restype = ctypes.c_bool

    @property
    def names(self) -> list[str]:
        return list(self.ask({}, {})[0]["names"])

    def run(self, name: str, /, **arguments: object) -> str:
        """Runs a job, and gives its report."""
        return str(self._whole(name, arguments, wants_rows=False)[0]["report"])

    def rows(self, name: str, /, **arguments: object) -> pa.Table:
        """Runs a pipeline that has no output, and gives its rows."""
        return self._whole(name, arguments, wants_rows=True)[1].read_all()

    def ask(
        self, request: Mapping[str, object], streams: Mapping[str, Callable[[], object]]
    ) -> tuple[dict[str, Any], pa.RecordBatchReader]:
        """Gives the library's answer, and its rows or None. It opens `streams` by name as it needs them."""
        failures: list[BaseException] = []
        replies: list[str] = []

        def open_stream(name: bytes, address: int) -> bool:
            try:
                pa.RecordBatchReader.from_stream(streams[name.decode()]())._export_to_c(address)
            except BaseException as failure:  # it cannot pass through C++
                failures.append(failure)
            return not failures

        result = _ArrowArrayStream()
        succeeded = self._call(
            json.dumps(request).encode(),
            _OPEN(open_stream),
            result,
            _REPLY(lambda text: replies.append(text.decode(errors="replace"))),
        )
        rows = pa.RecordBatchReader._import_from_c(ctypes.addressof(result)) if result[_RELEASE] else None
        if not succeeded:
            raise failures[0] if failures else Error(replies[0])
        return json.loads(replies[0]), rows

    def _whole(
        self, name: str, arguments: Mapping[str, object], wants_rows: bool
    ) -> tuple[dict[str, Any], pa.RecordBatchReader]:
        tables = {key: value for key, value in arguments.items() if hasattr(value, "__arrow_c_stream__")}
        values = {key: spelled(key, value) for key, value in arguments.items() if key not in tables}
        opened: set[int] = set()

        def opener(key: str) -> Callable[[], object]:
            def open_table() -> object:
                table = tables[key]
                if isinstance(table, pa.RecordBatchReader) and id(table) in opened:
                    raise Error(f"{key} is read twice, which a reader cannot be; pass a table")
                opened.add(id(table))
                return table

            return open_table

        request = {"name": name, "values": values, "tables": list(tables), "wants_rows": wants_rows}
        return self.ask(request, {f"table {key}": opener(key) for key in tables})
