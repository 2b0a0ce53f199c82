#include "harness/io/names.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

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

}  // namespace

std::string folded(std::string_view name) {
    utf8proc_uint8_t* letters = nullptr;
    const utf8proc_ssize_t size =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &letters,
                     static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD));
    const std::unique_ptr<void, void (*)(void*)> owner(letters, std::free);
    // A file's name need not be UTF-8.
    return size < 0 ? lower_case(name) : std::string(reinterpret_cast<const char*>(letters), size);
}

std::optional<std::size_t> index_of_name(std::span<const std::string> names, std::string_view name) {
    if (const auto exact = std::ranges::find(names, name); exact != names.end()) return exact - names.begin();
    if (std::ranges::count(names, folded(name), folded) != 1) return std::nullopt;
    return std::ranges::find(names, folded(name), folded) - names.begin();
}

Path find_path(const Path& folder, const Path& name) {
    Path path = folder;
    for (const Path& part : name) path /= spelling_in(path, part);
    return path;
}

std::string extension_of(const Path& path) {
    return lower_case(path.extension().string());
}

}  // namespace retick
