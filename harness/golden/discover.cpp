#include "harness/golden/discover.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/golden/golden.hpp"
#include "harness/io/names.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

void search_folder(const Path& folder, const Path& skipped, std::vector<Path>& files) {
    std::error_code absent;
    for (const Path& path : std::set<Path>(fs::directory_iterator(folder), fs::directory_iterator())) {
        if (path.filename().string().starts_with('.')) continue;  // editors' and file managers' own
        if (!fs::is_directory(path)) {
            if (extension_of(path) == ".toml" || extension_of(path) == ".rtk") files.push_back(path);
        } else if (lower_case(path.filename().string()) != "data" && !fs::is_symlink(path) &&
                   !fs::equivalent(path, skipped, absent)) {
            search_folder(path, skipped, files);
        }
    }
}

/// A file that cannot be read goes by its own name, and its check reports why.
std::string name_of_file(const Path& path) {
    try {
        return is_replay(path) ? path.stem().string() : list_scenarios(path).front().name;
    } catch (const InputError&) {
        return path.stem().string();
    }
}

}  // namespace

std::vector<CheckItem> find_scenarios(std::span<const Path> paths, const Path& skipped) {
    std::vector<Path> files;
    for (const Path& path : paths) {
        if (!fs::exists(path))
            throw InputError("there is no such file or folder; name a scenario or a folder of them",
                             Origin(path.string()));
        if (fs::is_directory(path)) {
            search_folder(path, skipped, files);
        } else {
            files.push_back(path);
        }
    }
    if (files.empty())
        throw InputError("there is no scenario (.toml) or replay (.rtk) in this folder",
                         Origin(paths.front().string()));

    // Letter case does not tell names apart, because on many file systems it does not tell their folders apart.
    std::map<std::string, CheckItem> by_name;
    std::ranges::stable_sort(files, {}, is_replay);
    for (const Path& file : files) {
        std::string name = name_of_file(file);
        // A replay often lies beside the scenario that it was recorded from.
        const auto namesake = by_name.find(folded(name));
        if (is_replay(file) && namesake != by_name.end() && !is_replay(namesake->second.path)) name += ".rtk";
        const Path& first = by_name.try_emplace(folded(name), CheckItem{file, name}).first->second.path;
        std::error_code ignored;
        if (first == file || fs::equivalent(first, file, ignored)) continue;
        throw InputError(
            fmt::format("this scenario and {} are both named \"{}\"; give one another name", first.string(), name),
            Origin(file.string()));
    }
    std::vector<CheckItem> items;
    items.reserve(by_name.size());
    for (auto& [key, item] : by_name) items.push_back(std::move(item));
    return items;
}

std::vector<std::string> orphan_goldens(const Path& golden, std::span<const CheckItem> items) {
    std::vector<std::string> names;
    std::set<std::string> checked;
    for (const CheckItem& item : items) checked.insert(folded(item.name));
    std::error_code no_folder;
    for (const fs::directory_entry& entry : fs::directory_iterator(golden, no_folder)) {
        const std::string name = entry.path().filename().string();
        if (fs::exists(entry.path() / Golden::file_name) && !checked.contains(folded(name))) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
}

}  // namespace retick
