"""Runs clang-tidy on what has not passed before: tidy.py COMPILE_COMMANDS FILE..., from the checkout's root.

A pass is remembered in the user's cache under a digest of all that could change the verdict. No digest holds the
checkout's own path, so clones share their passes.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterable, NamedTuple

TIDY, SCANNER, COMPILER = "clang-tidy-22", "clang-scan-deps-22", "clang++-22"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "retick" / "tidy"
CLANG_SHIMS = Path.cwd() / "cmake" / "shims"
JOBS = len(os.sched_getaffinity(0))

# Parsing these takes longer than all the checks together, so a run parses them once. That would hide a missing
# include, which the real build finds.
COMMON_HEADERS = """algorithm array chrono filesystem functional map memory optional ranges set span sstream string
                    variant vector""".split()
TEST_HEADERS = COMMON_HEADERS + ["gtest/gtest.h", "gmock/gmock.h"]
# With fewer files than this, precompiling costs more than it saves.
PRECOMPILE_FROM_FILES = 4
# Macros would reach a file's neighbours, and unused `using` declarations and aliases are found only in a main file.
NEEDS_OWN_RUN = re.compile(r"^\s*(#\s*define\b|using [\w:]+;|namespace \w+ =)", re.MULTILINE)


class Unit(NamedTuple):
    path: str
    flags: list[str]
    inputs: list[str]  # every file that it reads; empty if one of them is missing


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def read_flags(database: Path) -> dict[str, list[str]]:
    """For each source, those of the build's flags that decide what its text means."""
    flags = {}
    for entry in json.loads(database.read_text()):
        arguments = shlex.split(re.sub(r" (-isystem|-include) ", r" \1", entry["command"]))
        kept = [word for word in arguments if word.startswith(("-I", "-isystem", "-include", "-D", "-U", "-std", "-m"))]
        flags[os.path.relpath(entry["file"])] = ["-xc++", f"-isystem{CLANG_SHIMS}", *kept]
    return flags


def flags_for(path: str, known: dict[str, list[str]]) -> list[str]:
    """A header, or a source that this build leaves out, borrows the flags of the source with the most similar path."""
    return known.get(path) or known[max(sorted(known), key=lambda other: len(os.path.commonprefix([path, other])))]


def scan(paths: list[str], known: dict[str, list[str]], scratch: Path) -> list[Unit]:
    flags = [flags_for(path, known) for path in paths]
    database = scratch / "scan.json"
    database.write_text(json.dumps([
        {"directory": os.getcwd(), "file": path, "arguments": [COMPILER, *flags[index], "-c", path, "-o", str(index)]}
        for index, path in enumerate(paths)
    ]))
    result = run(SCANNER, f"-compilation-database={database}", "-j", str(JOBS))
    if result.returncode != 0:
        print(result.stderr, end="", file=sys.stderr)
    inputs = {}
    for rule in result.stdout.replace("\\\n", "").splitlines():
        index, _, names = rule.partition(":")
        inputs[int(index)] = [name.replace("\\ ", " ") for name in re.findall(r"(?:\\ |\S)+", names)]
    return [Unit(path, flags[index], inputs.get(index, [])) for index, path in enumerate(paths)]


def without_covered_headers(units: list[Unit]) -> list[Unit]:
    """A header is checked as part of each source that includes it, and alone only if none does."""
    covered = {name for unit in units if unit.path.endswith(".cpp") for name in unit.inputs}
    return [unit for unit in units if unit.path.endswith(".cpp") or os.path.abspath(unit.path) not in covered]


@functools.cache
def file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def pass_marker(unit: Unit, version: str) -> Path:
    configs = [str(config) for folder in Path(unit.path).parents if (config := folder / ".clang-tidy").exists()]
    parts = [version, file_digest(__file__), *unit.flags]
    parts += [f"{name} {file_digest(name)}" for name in unit.inputs + configs]
    return PASSES / hashlib.sha256(re.sub(re.escape(os.getcwd()) + r"\b", ".", "\n".join(parts)).encode()).hexdigest()


def is_test(unit: Unit) -> bool:
    return any(name.endswith("/gtest/gtest.h") for name in unit.inputs)


def precompile(headers: Iterable[str], users: list[Unit], stem: Path) -> list[str]:
    """The flags that make clang-tidy start from these headers, already parsed."""
    if len(users) < PRECOMPILE_FROM_FILES:
        return []
    source, output = stem.with_suffix(".hpp"), stem.with_suffix(".pch")
    source.write_text("".join(f"#include <{header}>\n" for header in headers))
    standard = [flag for flag in users[0].flags if flag.startswith("-std")]
    result = run(COMPILER, *standard, "-xc++-header", "-fpch-instantiate-templates", str(source), "-o", str(output))
    return ["-include-pch", str(output)] if result.returncode == 0 else []


def in_batches(units: list[Unit]) -> list[list[Unit]]:
    """Like the build, this takes a folder's files of one kind together, as most of a file's time goes on headers."""
    batches: dict[tuple[str, ...], list[Unit]] = {}
    for unit in units:
        path = Path(unit.path)
        alone = path.suffix != ".cpp" or not unit.inputs or NEEDS_OWN_RUN.search(path.read_text(errors="replace"))
        kind = re.search(r"(_test|_bench|_fuzz|^main)?$", path.stem)
        key = (unit.path,) if alone else (str(path.parent), kind[0] if kind else "", *unit.flags)
        batches.setdefault(key, []).append(unit)
    # The heaviest go first, so that no core is left to finish a long one alone.
    return sorted(batches.values(), key=lambda batch: -sum(len(unit.inputs) for unit in batch))


def passes_together(batch: list[Unit], precompiled: list[str]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        for unit in batch:
            print(f'#include "{os.path.abspath(unit.path)}"  // NOLINT(bugprone-suspicious-include)', file=joined)
        joined.flush()
        command = [TIDY, "--quiet", "--config-file=.clang-tidy", joined.name, "--", *batch[0].flags, *precompiled]
        return run(*command).returncode == 0


def passes_alone(unit: Unit, precompiled: list[str]) -> bool:
    command = [TIDY, "--quiet", unit.path, "--", *unit.flags]
    result = run(*command, *precompiled)
    if precompiled and "clang-diagnostic-error" in result.stdout:
        result = run(*command)  # the extra headers may be what broke it
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
    return result.returncode == 0


def check(batch: list[Unit], markers: dict[str, Path], precompiled: list[str]) -> bool:
    together = len(batch) > 1 and passes_together(batch, precompiled)
    passed = [unit for unit in batch if together or passes_alone(unit, precompiled)]
    for unit in passed:
        # A file that was saved during the run may not be the one that the digest describes.
        if unit.inputs and all(file_digest(name) == file_digest.__wrapped__(name) for name in unit.inputs
                               if name.startswith(os.getcwd())):
            markers[unit.path].touch()
    return len(passed) == len(batch)


def main(database: Path, paths: list[str], scratch: Path) -> int:
    PASSES.mkdir(parents=True, exist_ok=True)
    version = run(TIDY, "--version").stdout.splitlines()[0]
    units = without_covered_headers(scan(paths, read_flags(database), scratch))
    markers = {unit.path: pass_marker(unit, version) for unit in units}
    due = [unit for unit in units if not markers[unit.path].exists()]
    print(f"clang-tidy: {len(due)} to check, {len(units) - len(due)} passed before", flush=True)

    with ThreadPoolExecutor(JOBS) as pool:
        tests = pool.submit(precompile, TEST_HEADERS, [unit for unit in due if is_test(unit)], scratch / "tests")
        rest = pool.submit(precompile, COMMON_HEADERS, [unit for unit in due if not is_test(unit)], scratch / "rest")
        verdicts = pool.map(
            lambda batch: check(batch, markers, (tests if is_test(batch[0]) else rest).result()), in_batches(due))
        return 0 if all(list(verdicts)) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(sys.argv[1]), sys.argv[2:], Path(folder)))
