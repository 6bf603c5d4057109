"""How long a user's file takes to compile, against including range-v3 alone."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.race import Settings, medians, timed

ROOT = Path(__file__).parent.parent
YARDSTICK = "#include <range/v3/all.hpp>"


def tutorial(fields: int) -> str:
    extra = " ".join(f"double Extra{i};" for i in range(fields - 3))
    return f"""
#include <millrace/millrace.hpp>
using namespace millrace;
struct Opportunity {{
  std::string Id; std::optional<std::string> AccountId; std::optional<decimal<18, 2>> Amount; {extra}
}};
struct Account {{ std::string Id; std::optional<std::string> Industry; }};
struct Out {{ std::optional<std::string> Industry; std::optional<decimal<38, 2>> Total; }};
std::vector<Out> large_sales(const std::vector<Opportunity>& deals, const std::vector<Account>& accounts) {{
  return collect<Out>(input(deals) | filter("Amount"_col > 30'000)
                      | join(input(accounts), on("AccountId"_col == "Id"_col))
                      | aggregate(by("Industry"_col), "Total"_col = sum("Amount"_col)));
}}
"""


def main(settings: Settings) -> None:
    files = {
        f"`{YARDSTICK}`": (YARDSTICK, []),
        "tutorial, `millrace::compiled`": (tutorial(3), ["-DMILLRACE_COMPILED"]),
        "the same with 10 fields": (tutorial(10), ["-DMILLRACE_COMPILED"]),
        "the same with 200 fields": (tutorial(200), ["-DMILLRACE_COMPILED"]),
        "tutorial, header-only": (tutorial(3), []),
    }
    libraries = Path(os.environ["CMAKE_PREFIX_PATH"].split(":")[0]) / "include"
    base = [os.environ["CXX"], "-std=c++20", "-O2", f"-I{ROOT / 'include'}", f"-isystem{libraries}", "-xc++", "-c", "-"]
    with tempfile.TemporaryDirectory() as folder:
        timers: dict[str, list[Callable[[], float]]] = {
            name: [
                partial(
                    timed, partial(subprocess.run, [*base, *flags], input=source, text=True, check=True, cwd=folder)
                )
            ]
            for name, (source, flags) in files.items()
        }
        seconds = medians(timers, settings.rounds)
    print("\n| file | seconds | ratio |\n|---|--:|--:|")
    for name, elapsed in seconds.items():
        print(f"| {name} | {elapsed:.2f} | {elapsed / seconds[f'`{YARDSTICK}`']:.1f}x |")
