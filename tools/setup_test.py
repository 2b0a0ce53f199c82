"""Runs tools/retick on a stand-in project, with a PATH whose package tools are mocks that install nothing."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

REAL_TOOLS = "awk bash cat cmake dirname env flock grep mkdir ninja readlink sed sleep".split()
MOCKS = {
    "id": 'echo "${USER_ID:-0}"',
    "sudo": 'echo sudo >>"$HOME/calls"; exec "$@"',
    "dpkg-query": 'for name in "${@:3}"; do [[ " ${MISSING:-} " == *" $name "* ]] || echo "$name installed"; done',
    "apt-get": 'cat; echo "apt-get $*"; echo "${*: -1}" >>"$HOME/calls"\n'
               '[[ " $* " != *" ${NOT_IN_APT:-none} "* ]] || exit 100; exit "${APT_STATUS:-0}"',
    "apt-cache": 'for name in "${@:3}"; do [[ $name == "${NOT_IN_APT:-}" ]] || echo "Package: $name"; done',
}
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(stand_in NONE)
file(GLOB sources CONFIGURE_DEPENDS *.sh)
add_custom_command(OUTPUT built DEPENDS ${sources} COMMAND sleep 0.1 COMMAND cmake -E copy ${sources} retick
                   COMMAND echo build >> $ENV{HOME}/builds COMMAND cmake -E touch built)
add_library(retick INTERFACE built)
add_custom_target(other ALL COMMAND cmake -E false)
"""
PRESETS = {"version": 6,
           "configurePresets": [{"name": "release", "generator": "Ninja", "binaryDir": "${sourceDir}/build"}]}


def write_script(path: Path, body: str) -> None:
    path.write_text(f"#!/usr/bin/env bash\n{body}\n")
    path.chmod(0o755)


class Launcher(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.checkout, self.path = self.home / "a checkout", self.home / "bin"
        shutil.copytree(Path(__file__).parent, self.checkout / "tools")
        (self.checkout / "CMakeLists.txt").write_text(PROJECT)
        (self.checkout / "CMakePresets.json").write_text(json.dumps(PRESETS))
        write_script(self.checkout / "main.sh", 'printf "%s|" "$PWD" "$@"; cat; exit "${STATUS:-0}"')
        self.path.mkdir()
        for tool in REAL_TOOLS:
            (self.path / tool).symlink_to(str(shutil.which(tool)))
        for name, body in MOCKS.items():
            write_script(self.path / name, body)
        (self.home / "calls").touch()
        self.link = self.home / "link"
        self.link.symlink_to(self.checkout / "tools/retick")

    def launch(self, command: str = "./link", **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.path / "bash", "-c", command], cwd=self.home, input="input", text=True, timeout=60,
                              env={"PATH": str(self.path), "HOME": str(self.home), **variables},
                              capture_output=True, check=False)

    def calls(self) -> list[str]:
        return (self.home / "calls").read_text().split()

    def test_the_program_gets_the_callers_folder_arguments_and_streams(self) -> None:
        result = self.launch("./link 'a b' ''", MISSING="mold", STATUS="4")
        self.assertEqual((result.returncode, result.stdout), (4, f"{self.home}|a b||input"))

    def test_it_is_silent_when_up_to_date(self) -> None:
        self.assertNotEqual(self.launch().stderr, "")
        self.assertEqual((self.launch().stderr, self.calls()), ("", []))

    def test_it_names_what_is_missing_and_then_installs_it(self) -> None:
        self.assertTrue(self.launch(MISSING="mold").stderr.startswith("retick: installing mold\napt-get"))
        self.assertEqual(self.calls(), ["update", "mold"])

    def test_it_installs_no_test_package(self) -> None:
        self.assertEqual((self.launch(MISSING="libgtest-dev").returncode, self.calls()), (0, []))

    def test_it_uses_sudo_when_not_root(self) -> None:
        self.launch(MISSING="mold", USER_ID="1000")
        self.assertEqual(self.calls(), ["sudo", "update", "sudo", "mold"])

    def test_without_sudo_it_gives_the_command(self) -> None:
        (self.path / "sudo").unlink()
        result = self.launch(MISSING="mold", USER_ID="1000")
        self.assertEqual(result.returncode, 3)
        self.assertIn("apt-get install mold", result.stderr)

    def test_a_failed_install_stops_it(self) -> None:
        result = self.launch(MISSING="mold", APT_STATUS="100")
        self.assertEqual((result.returncode, result.stdout), (3, ""))

    def test_it_installs_what_apt_has_and_lists_the_rest(self) -> None:
        first = self.launch(MISSING="mold glslc", NOT_IN_APT="glslc")
        self.assertEqual((first.returncode, self.calls()), (0, ["update", "glslc", "mold"]))
        self.assertIn("these Debian packages: glslc\n", first.stderr)
        self.assertEqual(self.launch(MISSING="glslc", NOT_IN_APT="glslc").stderr, "")

    def test_lists_that_could_not_be_updated_excuse_no_package(self) -> None:
        self.assertEqual(self.launch(MISSING="glslc", NOT_IN_APT="glslc", APT_STATUS="100").returncode, 3)

    def test_without_apt_it_lists_what_is_needed_and_goes_on(self) -> None:
        (self.path / "apt-get").unlink()
        first = self.launch()
        self.assertEqual(first.returncode, 0)
        self.assertIn("libopenvdb-dev", first.stderr)
        self.assertEqual(self.launch().stderr, "")

    def test_a_failed_build_does_not_run_the_old_program(self) -> None:
        self.launch()
        (self.checkout / "main.sh").unlink()
        result = self.launch()
        self.assertEqual((result.returncode, result.stdout), (3, ""))

    def test_launches_at_once_build_once(self) -> None:
        self.assertEqual(self.launch("./link & ./link & ./link; wait").stdout.count("|"), 3)
        self.assertEqual((self.home / "builds").read_text(), "build\n")

    def test_a_moved_checkout_still_builds(self) -> None:
        self.launch()
        self.checkout.rename(self.home / "moved")
        self.assertEqual(self.launch("moved/tools/retick").returncode, 0)
