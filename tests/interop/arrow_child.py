"""arrow_child.py ENGINE FROM TO: passes a file's rows from an engine through Millrace to Polars.

It is a process of its own because pyarrow and Millrace are built on different versions of one library.
"""

import ctypes
import sys
from pathlib import Path

sys.modules["pyarrow"] = None

import duckdb  # noqa: E402
import polars as pl  # noqa: E402

library = ctypes.CDLL(str(Path(__file__).parents[2] / "build/release/tests/interop/libarrow_tool.so"))
library.copy_stream.restype = ctypes.c_char_p
ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.c_void_p
ctypes.pythonapi.PyCapsule_New.restype = ctypes.py_object
NAME = b"arrow_array_stream"


class Stream:
    def __init__(self):
        self.struct = (ctypes.c_void_p * 5)()

    def __arrow_c_stream__(self, requested_schema=None):
        return ctypes.pythonapi.PyCapsule_New(self.struct, NAME, None)


engine, source, target = sys.argv[1:]
if engine == "arrow":
    given = Stream()
    library.open_ipc_file(source.encode(), given.struct)
else:
    given = pl.read_parquet(source) if engine == "polars" else duckdb.read_parquet(source)
capsule = given.__arrow_c_stream__()
result = Stream()
pointer = ctypes.c_void_p(ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), NAME))
assert library.copy_stream(pointer, result.struct) is None
pl.DataFrame(result).write_parquet(target)
