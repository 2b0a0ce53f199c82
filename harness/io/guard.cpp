#include "harness/io/guard.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/io/names.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

/// A device, an inode and the time of birth in nanoseconds, as an inode's number is used again.
using FileId = std::array<std::uint64_t, 3>;

/// Each outranks those before it.
enum class Use : std::uint64_t { none, read, source, released };

struct FileUse {
    FileId file;
    Use use;
};

struct DeclaredOutput {
    std::string option;
    Path given;
    Path place;
};

struct Record {
    std::mutex mutex;
    bool on = false;
    std::vector<DeclaredOutput> outputs;
    std::map<FileId, Use> uses;
    /// A file in memory, to which each process appends its FileUse entries.
    int log = -1;
    off_t log_read = 0;
} record;

thread_local int sources_depth = 0;
thread_local std::vector<Path> sources_read;

/// Nothing for what no write can destroy: a missing file, a folder, a terminal or /dev/null.
std::optional<FileId> id_of(const Path& path, int flags = 0) {
    struct statx status {};
    if (statx(AT_FDCWD, path.c_str(), flags, STATX_TYPE | STATX_INO | STATX_BTIME, &status) != 0) return std::nullopt;
    if (S_ISDIR(status.stx_mode) || S_ISCHR(status.stx_mode)) return std::nullopt;
    return FileId{std::uint64_t{status.stx_dev_major} << 32 | status.stx_dev_minor, status.stx_ino,
                  static_cast<std::uint64_t>(status.stx_btime.tv_sec) * 1'000'000'000 + status.stx_btime.tv_nsec};
}

/// Where a write would land, even through a link to nothing or a folder that is yet to be made.
Path place_of(const Path& path) {
    if (descriptor_named_by(path)) return path;
    std::error_code ignored;
    const Path whole = fs::absolute(path, ignored);
    const Path place = fs::weakly_canonical(end_of_links(fs::weakly_canonical(whole, ignored)), ignored);
    return place.empty() ? whole : place;
}

void raise_use(const FileUse& entry) {
    Use& use = record.uses[entry.file];
    use = std::max(use, entry.use);
}

Use use_of(const FileId& file) {
    for (FileUse entry{}; pread(record.log, &entry, sizeof entry, record.log_read) == sizeof entry;) {
        record.log_read += static_cast<off_t>(sizeof entry);
        raise_use(entry);
    }
    const auto found = record.uses.find(file);
    return found != record.uses.end() ? found->second : Use::none;
}

void add_use(const FileUse& entry) {
    if (use_of(entry.file) >= entry.use) return;
    raise_use(entry);
    write_all(record.log, std::as_bytes(std::span(&entry, 1)));
}

const DeclaredOutput* output_that_is(const FileId& file) {
    const auto found =
        std::ranges::find_if(record.outputs, [&](const auto& each) { return id_of(each.place) == file; });
    return found != record.outputs.end() ? &*found : nullptr;
}

[[noreturn]] void refuse_output(const DeclaredOutput& output, std::string_view what) {
    throw InputError(fmt::format("{} would replace {}; name a new one", output.option, what),
                     Origin(output.given.string()));
}

}  // namespace

void start_guard() {
    const std::scoped_lock lock(record.mutex);
    if (std::exchange(record.on, true)) return;
    const char* given = std::getenv(guard_log_variable);
    const int inherited = static_cast<int>(parse_unsigned(given != nullptr ? given : "").value_or(0));
    unsetenv(guard_log_variable);
    // Only a file in memory has seals.
    const bool is_shared = inherited > STDERR_FILENO && fcntl(inherited, F_GET_SEALS) >= 0;
    record.log = is_shared ? inherited : memfd_create("retick-guard", 0);
    fcntl(record.log, F_SETFD, FD_CLOEXEC);
    fcntl(record.log, F_SETFL, O_APPEND);
}

void declare_output(std::string_view option, const Path& path) {
    const std::scoped_lock lock(record.mutex);
    const DeclaredOutput output{std::string(option), path, place_of(path)};
    const std::optional<FileId> file = id_of(output.place);
    std::error_code absent;
    const bool is_new = !fs::exists(output.place, absent);
    for (const DeclaredOutput& other : record.outputs) {
        if ((file && file == id_of(other.place)) || (is_new && output.place == other.place))
            refuse_output(output, fmt::format("the file that {} writes", other.option));
    }
    if (file && !descriptor_named_by(path) && (file == id_of("/dev/stdout") || file == id_of("/dev/stderr")))
        refuse_output(output, "the file that this command's own messages go to");
    if (file && file == id_of(own_executable())) refuse_output(output, "this program");
    record.outputs.push_back(output);
}

bool is_declared_output(const Path& path) {
    const std::scoped_lock lock(record.mutex);
    return !record.outputs.empty() && std::ranges::count(record.outputs, place_of(path), &DeclaredOutput::place) > 0;
}

bool is_spelt_as_output(const Path& path) {
    const std::scoped_lock lock(record.mutex);
    return std::ranges::any_of(record.outputs, [&](const DeclaredOutput& output) {
        return output.given.lexically_normal() == path.lexically_normal();
    });
}

ReadingSources::ReadingSources() : first_(sources_read.size()) {
    ++sources_depth;
}

ReadingSources::~ReadingSources() {
    if (--sources_depth == 0) sources_read.clear();
}

std::vector<Path> ReadingSources::files() const {
    return {sources_read.begin() + static_cast<std::ptrdiff_t>(first_), sources_read.end()};
}

void guard_read(const Path& path) {
    if (sources_depth > 0) sources_read.push_back(path);
    const std::scoped_lock lock(record.mutex);
    const std::optional<FileId> file = record.on ? id_of(path) : std::nullopt;
    if (!file || use_of(*file) == Use::released) return;
    add_use({*file, sources_depth > 0 ? Use::source : Use::read});
    if (const DeclaredOutput* output = output_that_is(*file))
        refuse_output(*output, fmt::format("the file that is being read, {}", path.string()));
}

void guard_spellings(const Path& path) {
    const std::scoped_lock lock(record.mutex);
    for (const DeclaredOutput& output : record.outputs) {
        if (folded(output.place.string()) != folded(place_of(path).string())) continue;
        refuse_output(output, fmt::format("the file that is being read, {}, as letter case does not count in its name",
                                          path.string()));
    }
}

bool is_guarded(const Path& path) {
    const std::scoped_lock lock(record.mutex);
    const std::optional<FileId> file = record.on ? id_of(path, AT_SYMLINK_NOFOLLOW) : std::nullopt;
    if (!file) return false;
    const Use use = use_of(*file);
    return use == Use::source || (use == Use::read && output_that_is(*file) != nullptr);
}

void guard_write(const Path& path) {
    if (!is_guarded(path)) return;
    throw InputError("an output would replace the file that is being read; send the output elsewhere",
                     Origin(path.string()));
}

void release_from_guard(const Path& path) {
    const std::scoped_lock lock(record.mutex);
    if (const std::optional<FileId> file = record.on ? id_of(path) : std::nullopt) add_use({*file, Use::released});
}

int guard_log() {
    return record.log;
}

}  // namespace retick
