#include "harness/io/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "harness/io/draft.hpp"
#include "harness/io/encoding.hpp"
#include "harness/io/guard.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t buffer_bytes = std::size_t{64} << 10;

std::string last_error() {
    return std::generic_category().message(errno);
}

[[noreturn]] void refuse_size(const Path& path, std::uint64_t bytes_max) {
    throw InputError(
        fmt::format("this file is over the limit of {} MiB; check that it is the right one", bytes_max >> 20),
        Origin(path.string()));
}

template <class Take>
void read_in_pieces(const Path& path, Take take) {
    const Origin origin(path.string());
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file) throw InputError(fmt::format("cannot open this file: {}; check the path", last_error()), origin);
    for (Bytes buffer(buffer_bytes); std::feof(file.get()) == 0;) {
        const auto piece = std::span(buffer).first(std::fread(buffer.data(), 1, buffer.size(), file.get()));
        if (std::ferror(file.get()) != 0)
            throw InputError(fmt::format("cannot read this file: {}", last_error()), origin);
        take(piece);
    }
}

constexpr std::string_view scratch_prefix = "retick-scratch-";
/// A temporary folder's owner sets this bit once it holds the lock.
constexpr mode_t locked_mark = S_ISVTX;

void remove_abandoned_folders() {
    std::error_code error;
    for (fs::directory_iterator entry(fs::temp_directory_path(), error), end; entry != end; entry.increment(error)) {
        if (!entry->path().filename().string().starts_with(scratch_prefix)) continue;
        const Descriptor folder(open(entry->path().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        struct stat status {};
        if (fstat(folder.get(), &status) != 0 || status.st_uid != geteuid()) continue;
        const bool is_marked = (status.st_mode & ALLPERMS) == (S_IRWXU | locked_mark);
        if (is_marked && flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry->path(), error);
    }
}

}  // namespace

void require_file_within(const Path& path, std::uint64_t bytes_max) {
    std::error_code absent;
    const fs::file_status status = fs::status(path, absent);
    if (fs::is_directory(status) || fs::is_character_file(status) || fs::is_block_file(status)) {
        throw InputError(fmt::format("this is a {}; name a file", fs::is_directory(status) ? "folder" : "device"),
                         Origin(path.string()));
    }
    if (fs::is_regular_file(status) && fs::file_size(path) > bytes_max) refuse_size(path, bytes_max);
    guard_read(path);
}

Bytes read_file(const Path& path, std::uint64_t bytes_max) {
    require_file_within(path, bytes_max);
    Bytes bytes;
    // A pipe has no size, and is measured as it is read.
    if (std::error_code absent; fs::is_regular_file(path, absent)) bytes.reserve(fs::file_size(path));
    read_in_pieces(path, [&](std::span<const std::byte> piece) {
        if (bytes.size() + piece.size() > bytes_max) refuse_size(path, bytes_max);
        bytes.insert(bytes.end(), piece.begin(), piece.end());
    });
    return bytes;
}

std::string read_text(const Path& path) {
    return decode_text(read_file(path, text_bytes_max), Origin(path.string()));
}

void make_folder(const Path& folder) {
    std::error_code error;
    if (!folder.empty()) fs::create_directories(folder, error);
    if (error) throw EnvironmentError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
}

bool write_all(int descriptor, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes = bytes.subspan(written);
    }
    return true;
}

AtomicFile::AtomicFile(Path path, Link link) {
    // Two runs that were told to write one file would lose one result. Other writers take turns.
    constexpr double turn_s = 60;
    const double patience_s = is_declared_output(path) ? 0 : turn_s;
    draft_ = std::make_unique<Draft>(std::move(path), link, patience_s);
}

AtomicFile::~AtomicFile() = default;

const Path& AtomicFile::draft() {
    return draft_->lend();
}

void AtomicFile::write(std::span<const std::byte> bytes) {
    buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
    if (buffer_.size() >= buffer_bytes) flush();
}

void AtomicFile::flush() {
    if (!draft_->write(buffer_)) fail_to_write(draft_->path());
    buffer_.clear();
}

void AtomicFile::commit() {
    flush();
    if (!draft_->sync() || !draft_->publish()) fail_to_write(draft_->path());
    draft_.reset();
}

void write_file(const Path& path, std::span<const std::byte> bytes, Link link) {
    AtomicFile file(path, link);
    file.write(bytes);
    file.commit();
}

void write_file(const Path& path, std::string_view text, Link link) {
    write_file(path, std::as_bytes(std::span(text)), link);
}

void write_copy(const Path& path, const Path& original, Link link) {
    guard_read(original);
    AtomicFile file(path, link);
    read_in_pieces(original, [&](std::span<const std::byte> piece) { file.write(piece); });
    file.commit();
}

TemporaryFolder::TemporaryFolder() {
    static std::atomic_flag swept;
    if (!swept.test_and_set()) remove_abandoned_folders();
    std::string pattern = fs::temp_directory_path() / fmt::format("{}XXXXXX", scratch_prefix);
    if (mkdtemp(pattern.data()) == nullptr)
        throw EnvironmentError(fmt::format("cannot make {}: {}", pattern, last_error()));
    path_ = pattern;
    lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (flock(lock_, LOCK_EX | LOCK_NB) == 0) fchmod(lock_, S_IRWXU | locked_mark);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    close(lock_);
}

}  // namespace retick
