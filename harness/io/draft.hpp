#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "harness/io/descriptor.hpp"
#include "harness/io/files.hpp"
#include "harness/io/signals.hpp"

namespace retick {

/// A new file that lies beside its path as `.NAME.retick.part` until it is published, and is removed if it never is.
/// It has the owner and permissions of the file that it will replace. A device, a pipe or a descriptor such as
/// /dev/stdout is written directly.
///
/// It is locked for as long as it is open, under either name. So a path has one writer at a time, and a draft that is
/// not locked was left by a process that died.
class Draft {
public:
    /// Waits up to `patience_s` for another writer of the path. Throws InputError when there still is one, and for a
    /// folder or a guarded file; and EnvironmentError.
    Draft(Path path, Link link, double patience_s);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    /// Where it goes, after any link that is followed.
    const Path& path() const { return path_; }
    bool is_device() const { return is_device_; }
    bool is_published() const { return name_.empty(); }
    /// Where it lies now, for another program to write to.
    const Path& lend();

    // These are false on failure, with the cause in errno.
    bool write(std::span<const std::byte> bytes) { return write_all(descriptor_.get(), bytes); }
    /// Waits until it is on the disk.
    bool sync();
    /// Gives it its name. It stays open.
    bool publish();

private:
    bool try_to_create(const Path& name);
    void take_permissions();

    Path path_;
    /// Empty once it is at its path.
    Path name_;
    bool is_device_ = false;
    /// Those of the file that it replaces.
    std::optional<std::uint32_t> permissions_;
    Descriptor descriptor_;
    std::optional<RemoveOnSignal> remove_on_signal_;
};

/// Removes the drafts that processes which died left in a folder. A folder is looked through once.
void remove_stale_drafts(const Path& folder);

/// Throws the EnvironmentError for a write that failed, with the cause from errno.
[[noreturn]] void fail_to_write(const Path& path);

}  // namespace retick
