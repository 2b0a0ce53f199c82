#pragma once

#include <string>

#include "harness/io/files.hpp"

namespace retick {

/// One commit of the git repository around the current folder. Nothing here changes the user's checkout.
class Commit {
public:
    /// Throws InputError or EnvironmentError.
    explicit Commit(const std::string& revision);

    /// As the user gave it.
    const std::string& revision() const { return revision_; }
    const std::string& id() const { return id_; }
    /// The top of the user's checkout.
    const Path& root() const { return root_; }
    /// The `.git` that all its worktrees share.
    const Path& git_folder() const { return git_folder_; }

    /// Where a path lies within the checkout; empty if it lies outside.
    Path within(const Path& path) const;
    /// Writes its files into a folder, with those of the submodules that the checkout has.
    void write_to(const Path& folder) const;

private:
    std::string revision_;
    std::string id_;
    Path root_;
    Path git_folder_;
};

/// A file of the checkout as it is today, set among the files of a commit, so that the paths in it lead to those. What
/// the commit lacks is today's. It lasts as long as this object.
class Transplant {
public:
    /// `file` is within the checkout, from its top.
    Transplant(const Commit& commit, const Path& file);

    const Path& path() const { return path_; }
    /// Whether the commit has that file with another content.
    bool was_edited() const { return was_edited_; }

private:
    TemporaryFolder folder_;
    Path path_;
    bool was_edited_ = false;
};

}  // namespace retick
