"""The cache of clang-tidy's passes must never hide a finding."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CONFIG = "Checks: '-*,modernize-use-nullptr'\nWarningsAsErrors: '*'\nHeaderFilterRegex: '.*'\n"


class Cache(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.clone = self.folder / "a clone"
        self.clone.mkdir()
        (self.clone / ".clang-tidy").write_text(CONFIG)
        (self.clone / "a.hpp").write_text("typedef int Depth;\n#ifdef BROKEN\nint* pointer = 0;\n#endif\n")
        (self.clone / "a.cpp").write_text("#include <a.hpp>\n")
        self.assertEqual(self.tidy(), (0, "1 to check"))

    def tidy(self, flags: str = "", path: str = "a.cpp") -> tuple[int, str]:
        database = self.folder / "commands.json"
        database.write_text(json.dumps([{"file": f"{self.clone}/a.cpp", "command": f'c++ -I"{self.clone}" {flags}'}]))
        script = Path(__file__).resolve().with_name("tidy.py")
        result = subprocess.run([sys.executable, script, database, *path.split()],
                                cwd=self.clone, env=os.environ | {"XDG_CACHE_HOME": str(self.folder)},
                                capture_output=True, text=True, check=False)
        return result.returncode, result.stdout.removeprefix("clang-tidy: ").partition(",")[0]

    def test_another_clone_shares_a_pass(self) -> None:
        self.clone = shutil.copytree(self.clone, self.folder / "other")
        self.assertEqual(self.tidy(), (0, "0 to check"))

    def test_a_broken_header_fails_every_time(self) -> None:
        (self.clone / "a.hpp").write_text("int* pointer = 0;\n")
        self.assertEqual([self.tidy(), self.tidy(), self.tidy(path="a.hpp")], [(1, "1 to check")] * 3)

    def test_a_missing_header_fails(self) -> None:
        (self.clone / "a.hpp").unlink()
        self.assertEqual(self.tidy(), (1, "1 to check"))

    def test_new_flags_are_checked(self) -> None:
        self.assertEqual(self.tidy("-DBROKEN"), (1, "1 to check"))

    def test_a_new_configuration_is_checked(self) -> None:
        (self.clone / ".clang-tidy").write_text(CONFIG.replace("nullptr", "using"))
        self.assertEqual(self.tidy(), (1, "1 to check"))

    def test_one_broken_file_among_its_neighbours_fails_alone(self) -> None:
        (self.clone / "b.cpp").write_text("int sound;\n")
        (self.clone / "c.cpp").write_text("int* pointer = 0;\n")
        self.assertEqual([self.tidy(path="b.cpp c.cpp") for _ in range(2)], [(1, "2 to check"), (1, "1 to check")])

    def test_a_check_of_main_files_only_is_not_lost_among_neighbours(self) -> None:
        (self.clone / ".clang-tidy").write_text(CONFIG.replace("modernize-use-nullptr", "misc-unused-using-decls"))
        (self.clone / "b.cpp").write_text("namespace space { struct Unused; }\nusing space::Unused;\n")
        self.assertEqual(self.tidy(path="a.cpp b.cpp"), (1, "2 to check"))
