#include "harness/io/draft.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <set>
#include <system_error>

#include "harness/io/console.hpp"
#include "harness/io/guard.hpp"
#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "sim/engine/state/hash.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_ending = ".retick.part";
/// A lock that is held for longer is not just a writer who is about to close its file.
constexpr double moment_s = 0.1;

Path draft_name_for(const Path& path) {
    constexpr std::size_t name_bytes_max = 200;
    std::string name = path.filename().string();
    if (name.size() > name_bytes_max) name = hex(digest_bytes(std::as_bytes(std::span(name))));
    return path.parent_path() / fmt::format(".{}{}", name, draft_ending);
}

/// On a file system without locks, nobody holds one.
bool try_to_lock(const Descriptor& file, int kind) {
    return flock(file.get(), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool is_at(const Descriptor& file, const Path& path) {
    struct stat opened {};
    struct stat named {};
    return fstat(file.get(), &opened) == 0 && lstat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

Descriptor open_to_lock(const Path& path, int access) {
    return Descriptor(open(path.c_str(), access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

void remove_if_stale(const Path& draft) {
    std::error_code absent;
    if (fs::is_symlink(draft, absent)) unlink(draft.c_str());
    // NFS gives an exclusive lock only to a writer.
    Descriptor file = open_to_lock(draft, O_WRONLY);
    if (!file) file = open_to_lock(draft, O_RDONLY);
    if (file && try_to_lock(file, LOCK_EX) && is_at(file, draft)) unlink(draft.c_str());
}

/// A recording has its name while it is still written.
bool has_no_writer(const Path& path) {
    std::error_code absent;
    if (!fs::is_regular_file(path, absent)) return true;
    const Descriptor file = open_to_lock(path, O_RDONLY);
    return !file || try_to_lock(file, LOCK_SH);
}

template <class Attempt>
bool succeeds_within(double limit_s, Attempt attempt) {
    constexpr useconds_t pause_us = 2000;
    for (const Stopwatch stopwatch; !attempt(); usleep(pause_us)) {
        if (stopwatch.seconds() > limit_s) return false;
    }
    return true;
}

}  // namespace

Draft::Draft(Path path, Link link, double patience_s) : path_(std::move(path)) {
    if (link == Link::as_named) link = is_spelt_as_output(path_) ? Link::follow : Link::replace;
    if (const std::optional<int> number = link == Link::follow ? descriptor_named_by(path_) : std::nullopt) {
        // Opening it anew would give it a second position, and each writer would overwrite the other.
        is_device_ = true;
        descriptor_ = Descriptor(fcntl(*number, F_DUPFD_CLOEXEC, 0));
        if (!descriptor_) fail_to_write(path_);
        return;
    }
    make_folder(path_.parent_path());
    if (link == Link::follow) path_ = end_of_links(path_);
    std::error_code absent;
    const fs::file_status status = fs::symlink_status(path_, absent);
    if (fs::is_directory(status) || !path_.has_filename())
        throw InputError("this is a folder; name a file to write", Origin(path_.string()));
    is_device_ = link == Link::follow && (fs::is_other(status) || fs::is_symlink(status));
    if (is_device_) {
        descriptor_ = Descriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
        if (!descriptor_) fail_to_write(path_);
        return;
    }

    guard_write(path_);
    remove_stale_drafts(path_.parent_path());
    const Path name = draft_name_for(path_);
    const bool is_ours = succeeds_within(patience_s + moment_s, [&] { return try_to_create(name); });
    if (!is_ours || !succeeds_within(std::min(patience_s, 2.0) + moment_s, [&] { return has_no_writer(path_); })) {
        if (is_ours) unlink(name.c_str());
        throw InputError(
            "this file is still being recorded or written by another run; wait for that, or name a new one",
            Origin(path_.string()));
    }
    name_ = name;
    remove_on_signal_.emplace(name_);
    take_permissions();
    release_from_guard(name_);
}

Draft::~Draft() {
    remove_on_signal_.reset();
    if (!name_.empty() && is_at(descriptor_, name_)) unlink(name_.c_str());
    // A forked child may hold a copy of the descriptor, and with it the lock.
    if (!is_device_) flock(descriptor_.get(), LOCK_UN);
}

bool Draft::try_to_create(const Path& name) {
    remove_if_stale(name);
    struct stat old {};
    const bool replaces = lstat(path_.c_str(), &old) == 0 && S_ISREG(old.st_mode);
    // Private until it has the old file's group.
    descriptor_ = Descriptor(
        open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? old.st_mode & S_IRWXU : 0666));
    if (!descriptor_ && errno != EEXIST) fail_to_write(path_);
    // Until it is locked, another process may take it for stale.
    return descriptor_ && try_to_lock(descriptor_, LOCK_EX) && is_at(descriptor_, name);
}

void Draft::take_permissions() {
    struct stat old {};
    if (lstat(path_.c_str(), &old) != 0 || !S_ISREG(old.st_mode)) return;
    const int file = descriptor_.get();
    const bool has_group =
        fchown(file, old.st_uid, old.st_gid) == 0 || fchown(file, static_cast<uid_t>(-1), old.st_gid) == 0;
    constexpr const char* access_list = "system.posix_acl_access";
    std::array<char, 4096> list{};
    if (const ssize_t size = lgetxattr(path_.c_str(), access_list, list.data(), list.size()); size > 0) {
        fsetxattr(file, access_list, list.data(), size, 0);
    } else {
        fremovexattr(file, access_list);
    }
    // Under another group, its members get what everybody had.
    const mode_t others = old.st_mode & S_IRWXO;
    permissions_ = (old.st_mode & S_IRWXU) | (old.st_mode & (has_group ? S_IRWXG : others << 3)) | others;
    fchmod(file, *permissions_);
}

const Path& Draft::lend() {
    if (is_published()) return path_;
    if (permissions_) fchmod(descriptor_.get(), *permissions_ | S_IWUSR);
    return name_;
}

bool Draft::sync() {
    return is_device_ || fdatasync(descriptor_.get()) == 0;
}

bool Draft::publish() {
    if (is_published()) return true;
    // A child may have read the old file since this draft was begun.
    guard_write(path_);
    if (permissions_) fchmod(descriptor_.get(), *permissions_);
    // Once it is renamed, its old name may be another writer's.
    remove_on_signal_.reset();
    errno = EBUSY;
    if (!is_at(descriptor_, name_) || std::rename(name_.c_str(), path_.c_str()) != 0) return false;
    name_.clear();
    return true;
}

void remove_stale_drafts(const Path& folder) {
    static std::mutex mutex;
    static std::set<Path> swept;
    const std::scoped_lock lock(mutex);
    if (!swept.insert(folder).second) return;
    std::error_code error;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end; entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        if (name.starts_with('.') && name.ends_with(draft_ending)) remove_if_stale(entry->path());
    }
}

void fail_to_write(const Path& path) {
    const std::string cause = std::generic_category().message(errno);
    throw EnvironmentError(fmt::format("cannot write {}: {}", path.string(), cause));
}

}  // namespace retick
