#include "harness/io/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "harness/io/guard.hpp"
#include "harness/io/quoting.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

Path spelling_in(const Path& folder, const Path& name) {
    std::error_code absent;
    if (std::filesystem::exists(folder / name, absent)) return name;
    const std::string wanted = folded(name.string());
    std::vector<std::string> alike;
    for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, absent)) {
        if (folded(entry.path().filename().string()) == wanted) alike.push_back(entry.path().filename().string());
    }
    if (alike.size() < 2) return alike.empty() ? name : Path(alike.front());
    std::ranges::sort(alike);
    throw InputError(
        fmt::format("{} could mean {}, which differ only in letter case or in how accents are stored; "
                    "rename one",
                    (folder / name).string(), join(alike, " or ")));
}

bool is_descriptor(const Path& path) {
    std::error_code absent;
    return std::filesystem::equivalent(path.parent_path(), "/proc/self/fd", absent);
}

}  // namespace

std::optional<std::size_t> index_of_name(std::span<const std::string> names, std::string_view name) {
    if (const auto exact = std::ranges::find(names, name); exact != names.end()) return exact - names.begin();
    if (std::ranges::count(names, folded(name), folded) != 1) return std::nullopt;
    return std::ranges::find(names, folded(name), folded) - names.begin();
}

Path find_path(const Path& folder, const Path& name) {
    Path path = folder;
    for (const Path& part : name) path /= spelling_in(path, part);
    if (path != folder / name) guard_spellings(path);
    return path;
}

Path end_of_links(Path path) {
    constexpr int links_max = 40;
    std::error_code error;
    for (int links = 0; links < links_max && std::filesystem::is_symlink(path, error) && !is_descriptor(path); ++links)
        path = path.parent_path() / std::filesystem::read_symlink(path, error);
    return path;
}

std::optional<int> descriptor_named_by(const Path& path) {
    const Path end = end_of_links(path);
    const std::optional<std::uint64_t> number = parse_unsigned(end.filename().string());
    return number && is_descriptor(end) ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

std::string extension_of(const Path& path) {
    return lower_case(path.extension().string());
}

}  // namespace retick
