#pragma once

#include <span>
#include <string>

#include "harness/golden/result.hpp"
#include "harness/io/files.hpp"

namespace retick {

/// Writes `report.html` into the folder of `check --out`: one page that needs no other file, with the images that the
/// failures left there. `alarm` is a line to show above all else. Returns its path.
Path write_html_report(const Path& out, std::span<const CheckResult> results, const std::string& alarm = {});

}  // namespace retick
