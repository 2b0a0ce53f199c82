#include "harness/desync/checkout.hpp"

#include <fmt/core.h>

#include "harness/io/child.hpp"
#include "harness/io/ranges.hpp"

namespace retick {
namespace {

/// What git prints, without the last line break; nothing if it fails. `index` stands in for the checkout's own.
std::optional<std::string> ask_git(const Path& folder, std::vector<std::string> words, const Path& index = {}) {
    words.insert(words.begin(), "git");
    Launch launch{.words = std::move(words), .errors = Launch::Output::discarded, .folder = folder.string()};
    if (!index.empty()) launch.environment.push_back("GIT_INDEX_FILE=" + index.string());
    ChildResult result = run_child(launch);
    if (result.exit_status == exit_not_found) throw EnvironmentError("--with-rev needs git; install it");
    if (result.output.ends_with('\n')) result.output.pop_back();
    return result.succeeded() ? std::optional(std::move(result.output)) : std::nullopt;
}

void write_commit(const Path& checkout, const std::string& commit, const Path& folder) {
    constexpr std::string_view submodule_mode = "160000 ";
    const TemporaryFolder scratch;
    const Path index = scratch / "index";
    make_folder(folder);
    if (!ask_git(checkout, {"read-tree", commit}, index) ||
        !ask_git(checkout, {"checkout-index", "--all", "--force", "--prefix=" + folder.string() + "/"}, index)) {
        throw EnvironmentError(fmt::format("git cannot check out {} of {}", commit, checkout.string()));
    }
    // Each entry is `MODE ID STAGE<tab>PATH`.
    const std::string entries = ask_git(checkout, {"ls-files", "--stage", "-z"}, index).value_or("");
    for (const std::string_view entry : split(entries, '\0')) {
        if (!entry.starts_with(submodule_mode)) continue;
        const Path path = entry.substr(entry.find('\t') + 1);
        if (!std::filesystem::exists(checkout / path / ".git")) continue;
        write_commit(checkout / path, std::string(split(entry, ' ').at(1)), folder / path);
    }
}

/// Gives `old` a link to each thing of `today` that it lacks. The folders on the way to `file` are made, not linked.
void link_the_missing(const Path& today, const Path& old, const Path& file) {
    std::error_code unreadable;
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(today, unreadable)) {
        const Path counterpart = old / entry.path().filename();
        const bool is_on_the_way = file.string().starts_with(counterpart.string() + "/");
        if (is_on_the_way && !std::filesystem::is_directory(std::filesystem::symlink_status(counterpart))) {
            std::filesystem::remove(counterpart);
            make_folder(counterpart);
        }
        const std::filesystem::file_status status = std::filesystem::symlink_status(counterpart);
        if (!std::filesystem::exists(status)) {
            std::filesystem::create_symlink(entry.path(), counterpart);
        } else if (std::filesystem::is_directory(status)) {
            link_the_missing(entry.path(), counterpart, file);
        }
    }
}

}  // namespace

Commit::Commit(const std::string& revision) : revision_(revision) {
    const auto root = ask_git({}, {"rev-parse", "--show-toplevel"});
    if (!root) throw InputError("--with-rev needs a git repository; run it inside a checkout of the program");
    const auto id = ask_git({}, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
    if (!id) throw InputError(fmt::format("--with-rev: git knows no commit \"{}\"; `git log` lists them", revision));
    id_ = *id;
    root_ = *root;
    git_folder_ = ask_git({}, {"rev-parse", "--path-format=absolute", "--git-common-dir"}).value();
}

Path Commit::within(const Path& path) const {
    std::error_code absent;
    Path relative = std::filesystem::relative(path, root_, absent);
    return relative.empty() || *relative.begin() == ".." ? Path() : relative;
}

void Commit::write_to(const Path& folder) const {
    write_commit(root_, id_, std::filesystem::absolute(folder));
}

Transplant::Transplant(const Commit& commit, const Path& file) : path_(folder_ / "checkout" / file) {
    commit.write_to(folder_ / "checkout");
    link_the_missing(commit.root(), folder_ / "checkout", path_);
    const Bytes today = read_file(commit.root() / file);
    was_edited_ = std::filesystem::is_regular_file(path_) && read_file(path_) != today;
    std::filesystem::remove(path_);
    write_file(path_, today);
}

}  // namespace retick
