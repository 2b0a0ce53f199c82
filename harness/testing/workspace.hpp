#pragma once

#include <string>
#include <string_view>

#include "harness/io/files.hpp"
#include "harness/io/json.hpp"

namespace retick {

struct ProgramRun {
    /// 128 plus the signal, for one that ended it.
    int exit_code = 0;
    std::string out;
    std::string err;

    Json json() const { return Json::parse(out); }
    std::string all() const { return out + err; }
    /// The text of the first line under a verdict that has this label, such as "repeat"; empty if there is none.
    std::string detail(std::string_view label) const;
};

/// A temporary folder in which tests use the real programs as a user would.
class Workspace {
public:
    /// Runs a line of the shell there, with the build folder first on PATH: `retick`, and `retick_buggy`, which also
    /// has the systems of buggy_systems.hpp. What the line leaves running in the background ends with it.
    ProgramRun shell(std::string_view line) const;

    Path path(const Path& name) const { return folder_ / "work" / name; }
    void write(const Path& name, std::string_view text) const { write_file(path(name), text); }
    std::string read(const Path& name) const;
    bool has(const Path& name) const { return std::filesystem::exists(path(name)); }
    /// Every file under a folder, hidden ones too, in order and with a space between them.
    std::string files(const Path& folder = {}) const;

private:
    TemporaryFolder folder_;
};

/// A scenario of 40 ticks in which a wall is dug and water runs out. It has the probes `volume` and `ledger`.
std::string small_flood();

}  // namespace retick
