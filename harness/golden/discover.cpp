#include "harness/golden/discover.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/io/names.hpp"
#include "harness/io/own_files.hpp"
#include "harness/scenario/load.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

class SuiteSearch {
public:
    explicit SuiteSearch(Path out) : out_(std::move(out)) {}

    void add(const Path& path) {
        std::error_code absent;
        if (!fs::exists(SpeltPath::of(path).file, absent))
            throw InputError("there is no such file or folder; name a scenario or a folder of them",
                             Origin(path.string()));
        if (fs::is_directory(path)) {
            suite_.folders.push_back(path);
            search(path);
        } else {
            for (CheckItem& item : items_of(path)) suite_.items.push_back(std::move(item));
        }
    }

    Suite take() { return std::move(suite_); }

private:
    void search(const Path& folder) {
        const Path real = fs::canonical(folder);
        if (!suite_.searched.insert(real).second) return;
        std::error_code absent;
        for (const Path& path : std::set<Path>(fs::directory_iterator(folder), fs::directory_iterator())) {
            if (is_passed_over(path)) continue;
            if (fs::is_directory(path, absent)) {
                // A link to a folder above this one is a loop.
                const bool is_above = *real.lexically_relative(fs::canonical(path)).begin() != "..";
                if (!is_above && !fs::equivalent(path, out_, absent)) search(path);
            } else if (extension_of(path) == ".toml" || extension_of(path) == ".rtk") {
                if (fs::equivalent(real.parent_path(), out_, absent) && is_own_file(path)) continue;
                for (CheckItem& item : items_of(path))
                    suite_.items.emplace_back(std::move(item)).suite = suite_.folders.back();
            } else if (!fs::exists(path, absent)) {
                throw InputError("this link leads nowhere, and may stand for a folder of scenarios; mend or remove it",
                                 Origin(path.string()));
            }
        }
    }

    Path out_;
    Suite suite_;
};

}  // namespace

bool is_passed_over(const Path& path) {
    const std::string name = path.filename().string();
    return name.starts_with('.') || lower_case(name) == "data";  // editors and file managers leave hidden files
}

std::vector<CheckItem> items_of(const Path& path) {
    if (is_replay(path)) return {{path, path.stem().string()}};
    try {
        std::vector<CheckItem> items;
        for (const ListedScenario& each : list_scenarios(path))
            items.push_back({.path = each.file, .name = each.name, .combination = each.combination});
        return items;
    } catch (const InputError&) {
        return {{.path = path, .name = SpeltPath::of(path).file.stem().string(), .readable = false}};
    }
}

Suite find_suite(std::span<const Path> paths, const Path& out) {
    SuiteSearch search(out);
    for (const Path& path : paths) search.add(path);
    Suite suite = search.take();
    if (suite.items.empty())
        throw InputError("there is no scenario (.toml) or replay (.rtk) in this folder",
                         Origin(paths.front().string()));

    // Letter case does not tell names apart, because on many file systems it does not tell their folders apart.
    std::map<std::string, CheckItem> by_name;
    std::ranges::stable_sort(suite.items, {}, [](const CheckItem& item) { return is_replay(item.path); });
    for (CheckItem& item : suite.items) {
        // A replay often lies beside the scenario that it was recorded from.
        const auto namesake = by_name.find(folded(item.name));
        if (is_replay(item.path) && namesake != by_name.end() && !is_replay(namesake->second.path)) item.name += ".rtk";
        CheckItem& first = by_name.try_emplace(folded(item.name), item).first->second;
        if (!first.suite) first.suite = item.suite;
        std::error_code ignored;
        if (first.path == item.path || fs::equivalent(first.path, item.path, ignored)) continue;
        throw InputError(fmt::format("this scenario and {} are both named \"{}\"; give one another name",
                                     first.path.string(), item.name),
                         Origin(item.path.string()));
    }
    suite.items.clear();
    for (auto& [key, item] : by_name) suite.items.push_back(std::move(item));
    return suite;
}

}  // namespace retick
