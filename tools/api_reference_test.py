"""Tests the reader of headers, and holds the checkout to its public API."""

import re
import unittest

from api_reference import ROOT, Parser, includes_of, listing, public_headers, uncommented

SYSTEMS = sorted(path.name for path in (ROOT / "sim/systems").iterdir() if path.is_dir())


def product_files(folder):
    return [path for path in sorted((ROOT / folder).rglob("*.[ch]pp"))
            if not re.search(r"_(test|bench|fuzz)\.cpp$|/testing/", path.relative_to(ROOT).as_posix())]


class Reader(unittest.TestCase):
    SAMPLE = """#pragma once
namespace retick {
namespace detail {
int hidden();
}
/// A thing.
template <class T = int>
class Thing : public Base {
    int early_;
public:
    /// Makes one; "}" is text.
    explicit Thing(int a) : a_{a}, b_(a) { use('}'); }
    Thing(int a, int b);
    Thing(const Thing&) = delete;
    int size{1'000};  ///< In voxels.
    std::function<void(int)> forgotten = [](int) {};
    int lost() const { return 1; }
    bool operator==(const Thing&) const = default;
private:
    int a_;
};
enum class Bare { one, two };
/// In bytes.
constexpr int most = size_of(int{256} << 10);
constexpr int least = size_of(1);
/// In bytes.
constexpr int page = int{4} << 10;
}
"""

    def test_finds_exactly_what_lacks_a_comment(self):
        found = [(each.line, each.text) for each in uncommented(Parser(self.SAMPLE).scope())]
        self.assertEqual(found, [(16, "std::function<void(int)> forgotten = [](int) {};"), (17, "int lost() const;"),
                                 (22, "enum class Bare { one, two };"), (25, "constexpr int least = size_of(1);")])

    def test_lists_what_is_public_without_bodies(self):
        lines = list(listing(Parser(self.SAMPLE).scope()))
        self.assertIn("    explicit Thing(int a);", lines)
        self.assertIn("    int size{1'000};  ///< In voxels.", lines)
        self.assertIn("constexpr int page = int{4} << 10;", lines)
        self.assertNotRegex("\n".join(lines), "hidden|early_|a_|delete")


class PublicApi(unittest.TestCase):
    def test_it_has_the_header_of_each_system(self):
        self.assertEqual({f"sim/systems/{name}/{name}.hpp" for name in SYSTEMS} - public_headers(), set())

    def test_it_includes_no_other_library(self):
        for header in sorted(public_headers()):
            self.assertNotRegex((ROOT / header).read_text(encoding="utf-8"), r"(?m)^#include <.*[./].*>", header)

    def test_a_built_in_module_needs_only_the_installed_headers_and_its_own(self):
        public = public_headers() | {"sim/engine/math/one.hpp"}  # As cmake/package.cmake has it.
        strays = []
        for path in product_files("sim/systems") + product_files("render/presenters"):
            file = path.relative_to(ROOT).as_posix()
            name = re.match(r"(?:sim/systems|render/presenters)/([a-z]+)", file)[1]
            own = re.compile(rf"(sim/systems|render/presenters)/{name}[/_.]")
            strays += [f"{file}: {each}" for each in includes_of(path) if each not in public and not own.match(each)]
        self.assertEqual(strays, [])

    def test_the_engine_the_renderer_and_the_harness_name_no_system(self):
        # Fields and probes of their own. Help texts may give one as an example, which never begins a string.
        named = re.compile(rf'#include "(sim/systems|render/presenters)/|(?<!\\)"({"|".join(SYSTEMS)})\.[a-z]'
                           r'|is_on\("')
        of_a_module = re.compile(r"render/(presenters/|hex/|modules\.cpp)")
        found = []
        for path in product_files("sim/engine") + product_files("render") + product_files("harness"):
            file = path.relative_to(ROOT).as_posix()
            lines = [] if of_a_module.match(file) else path.read_text(encoding="utf-8").splitlines()
            found += [f"{file}: {line}" for line in lines if named.search(line.split("//")[0])]
        self.assertEqual(found, [])
