#include "harness/golden/unclaimed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/golden/golden_frames.hpp"
#include "harness/golden/golden_probes.hpp"
#include "harness/io/names.hpp"
#include "harness/io/own_files.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

/// How many folders deep to look for the scenario of a golden that does not name it.
constexpr int owner_search_depth = 3;

/// Links are not resolved, so that a path between two folders of a checkout is the same in every checkout.
Path whole_path(const Path& path) {
    return (fs::absolute(path) / "").lexically_normal().parent_path();
}

Path file_of(const Owner& owner, const Path& goldens) {
    return whole_path(whole_path(goldens) / owner.path);
}

bool lies_in(const Path& path, const Path& folder) {
    return *path.lexically_relative(folder).begin() != "..";
}

/// One that cannot be read gets the benefit of the doubt.
bool is_scenario_named(const Path& file, const std::string& name) {
    std::error_code absent;
    if (!fs::is_regular_file(file, absent)) return false;
    return std::ranges::any_of(
        items_of(file), [&](const CheckItem& item) { return !item.readable || folded(item.name) == folded(name); });
}

void collect_names(const Path& folder, int depth, std::map<std::string, Path>& names) {
    std::error_code absent;
    for (const Path& path : std::set<Path>(fs::directory_iterator(folder, absent), {})) {
        if (is_passed_over(path)) continue;
        if (fs::is_directory(path, absent)) {
            if (depth > 0) collect_names(path, depth - 1, names);
        } else if (extension_of(path) == ".toml" && fs::is_regular_file(path, absent)) {
            for (const CheckItem& item : items_of(path)) names.emplace(folded(item.name), item.source());
        }
    }
}

std::optional<Golden> golden_in(const Path& folder) {
    try {
        return Golden::read(find_path(folder, Golden::file_name));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

/// Tells the goldens that a suite has lost from those of other suites.
class Claims {
public:
    Claims(const Suite& suite, const CheckOptions& options) : suite_(suite), options_(options) {
        for (const CheckItem& item : suite.items) {
            if (!is_replay(item.path)) names_.insert(folded(item.name));
        }
    }

    bool is_claimed(const std::string& name) const { return names_.contains(folded(name)); }

    bool has_lost(const Path& folder, const std::optional<Golden>& golden) {
        const std::string name = folder.filename().string();
        if (!golden || !golden->owner) return true;
        const Owner& owner = *golden->owner;
        std::error_code absent;
        if (folded(owner.name) != folded(name) && fs::exists(find_path(options_.golden, owner.name), absent)) {
            warn(folder, fmt::format("nothing checks this copy of the golden of \"{}\"", owner.name));
            return false;
        }
        const Path file = file_of(owner, options_.golden);
        if (is_scenario_named(file, name)) return false;
        if (is_in_suite(file) || former_folders().contains(file.parent_path())) return true;
        warn(folder,
             fmt::format("the scenario of this golden, {}, is gone from another suite", shell_word(file.string())));
        return false;
    }

    /// For a golden that does not name its scenario: one of its name nearby, which may as well be a backup.
    std::optional<Path> namesake_of(const std::string& name) {
        const auto found = names_nearby().find(folded(name));
        if (found == names_nearby().end()) return std::nullopt;
        return found->second.lexically_proximate(fs::current_path());
    }

    /// Whether the suite is the folder `scenarios` beside the goldens, which they are all taken to be for.
    bool is_main_suite() const {
        return std::ranges::count(suite_.folders, whole_path(options_.golden).parent_path() / "scenarios", whole_path) >
               0;
    }

private:
    void warn(const Path& folder, std::string_view message) const {
        options_.console.warn(message, Origin(folder.string()));
    }

    bool is_in_suite(const Path& file) const {
        std::error_code absent;
        const Path real = fs::weakly_canonical(file.parent_path(), absent);
        return std::ranges::any_of(suite_.folders, [&](const Path& each) { return lies_in(file, whole_path(each)); }) ||
               std::ranges::any_of(suite_.searched,
                                   [&](const Path& each) { return !real.empty() && lies_in(real, each); });
    }

    /// The folders that are gone, and in which this suite's scenarios lay when their goldens were written.
    const std::set<Path>& former_folders() {
        if (former_folders_) return *former_folders_;
        former_folders_.emplace();
        for (const CheckItem& item : suite_.items) {
            const std::optional<Golden> golden = golden_in(find_path(options_.golden, item.name));
            if (!item.suite || !golden || !golden->owner) continue;
            const Path folder = file_of(*golden->owner, options_.golden).parent_path();
            std::error_code absent;
            if (!fs::exists(folder, absent)) former_folders_->insert(folder);
        }
        return *former_folders_;
    }

    /// Those of all scenarios in the folders beside the goldens and beside the suite's.
    const std::map<std::string, Path>& names_nearby() {
        if (names_nearby_) return *names_nearby_;
        std::set<Path> roots{whole_path(options_.golden).parent_path()};
        for (const Path& folder : suite_.folders) {
            if (!lies_in(whole_path(options_.golden), whole_path(folder)))
                roots.insert(whole_path(folder).parent_path());
        }
        names_nearby_.emplace();
        for (const Path& root : roots) collect_names(root, owner_search_depth, *names_nearby_);
        return *names_nearby_;
    }

    const Suite& suite_;
    const CheckOptions& options_;
    std::set<std::string> names_;
    std::optional<std::set<Path>> former_folders_;
    std::optional<std::map<std::string, Path>> names_nearby_;
};

bool holds_frames(const Path& folder) {
    std::error_code absent;
    return std::ranges::any_of(std::set<Path>(fs::directory_iterator(folder, absent), {}),
                               [](const Path& path) { return extension_of(path) == ".png"; });
}

/// No update of this suite settles it, as removing another suite's golden would let that one change unseen.
CheckResult doubtful_claim(const Path& folder, const Path& namesake, const CheckOptions& options) {
    CheckResult result{.name = folder.filename().string(), .path = folder.string()};
    result.fail(Cause::unclaimed, fmt::format("no scenario here claims the golden {}, and it does not say whose it is",
                                              shell_word(folder.string())));
    result.details.emplace_back(
        choice_label, fmt::format("delete it, or give it to its namesake: {} check {} --golden {} --update",
                                  program_word(), path_word(namesake.string()), path_word(options.golden.string())));
    return result;
}

/// The hashes go last, as they hold the record of the rest.
std::vector<std::string> remove_golden(const Path& folder, const std::optional<Golden>& golden) {
    if (fs::is_symlink(folder)) {
        fs::remove(folder);
        return {"the link to its golden removed"};
    }
    const Path hashes = find_path(folder, Golden::file_name);
    const std::vector<Path> frames = golden ? frame_files_of(*golden, folder) : std::vector<Path>();
    std::string account = "golden removed";
    if (golden && golden->owner) {
        for (const Path& file : frames) remove_recorded_frame(*golden, file);
        remove_recorded_probes(*golden, folder);
        fs::remove(hashes);
    } else {
        for (const Path& file : frames) set_aside(file, folder.parent_path());
        account += fmt::format(", and kept in {} as it has no record of its files",
                               shell_word(set_aside(hashes, folder.parent_path()).parent_path().string()));
    }
    std::error_code not_empty;
    fs::remove(folder, not_empty);
    return {account};
}

}  // namespace

std::optional<Path> other_owner(const Golden& golden, const CheckItem& item, const Path& goldens) {
    if (!golden.owner) return std::nullopt;
    Path file = file_of(*golden.owner, goldens);
    std::error_code absent;
    if (fs::equivalent(file, item.path, absent) || !is_scenario_named(file, item.name)) return std::nullopt;
    return file;
}

Owner owner_for(const CheckItem& item, const Path& goldens, const Golden* old) {
    if (old != nullptr && old->owner && is_scenario_named(file_of(*old->owner, goldens), item.name))
        return {item.name, old->owner->path};
    return {item.name, whole_path(item.path).lexically_relative(whole_path(goldens)).string()};
}

std::vector<CheckResult> judge_unclaimed_goldens(const Suite& suite, const CheckOptions& options) {
    std::vector<CheckResult> results;
    if (suite.folders.empty()) return results;
    // A scenario that cannot be read may be the very one that claims it.
    const bool may_remove = options.update && std::ranges::all_of(suite.items, &CheckItem::readable);
    Claims claims(suite, options);
    std::error_code absent;
    for (const Path& folder : std::set<Path>(fs::directory_iterator(options.golden, absent), {})) {
        const std::string name = folder.filename().string();
        if (claims.is_claimed(name) || !fs::is_directory(folder, absent)) continue;
        const std::optional<Golden> golden = golden_in(folder);
        if (!golden && !Golden::is_one(folder / Golden::file_name)) {
            if (holds_frames(folder) && !name.starts_with('.')) {
                options.console.warn(
                    "nothing checks these images, as they have no hashes and no scenario here; delete "
                    "them if they are old frames",
                    Origin(folder.string()));
            }
            continue;
        }
        if (const auto namesake = golden && golden->owner ? std::nullopt : claims.namesake_of(name)) {
            if (claims.is_main_suite()) results.push_back(doubtful_claim(folder, *namesake, options));
            continue;
        }
        if (!claims.has_lost(folder, golden)) continue;
        CheckResult& result = results.emplace_back(CheckResult{.name = name, .path = folder.string()});
        if (may_remove) {
            result.updated = remove_golden(folder, golden);
        } else {
            result.fail(Cause::unclaimed, "no scenario claims the golden " + shell_word(folder.string()));
        }
    }
    return results;
}

}  // namespace retick
