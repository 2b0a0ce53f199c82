#include "harness/io/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "harness/io/encoding.hpp"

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

}  // namespace

void require_file_within(const Path& path, std::uint64_t bytes_max) {
    std::error_code absent;
    const fs::file_status status = fs::status(path, absent);
    if (fs::is_directory(status) || fs::is_character_file(status) || fs::is_block_file(status)) {
        throw InputError(fmt::format("this is a {}; name a file", fs::is_directory(status) ? "folder" : "device"),
                         Origin(path.string()));
    }
    if (fs::is_regular_file(status) && fs::file_size(path) > bytes_max) refuse_size(path, bytes_max);
}

Bytes read_file(const Path& path, std::uint64_t bytes_max) {
    require_file_within(path, bytes_max);
    const Origin origin(path.string());
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file) throw InputError(fmt::format("cannot open this file: {}; check the path", last_error()), origin);
    Bytes bytes;
    // A pipe has no size, and is measured as it is read.
    if (fs::is_regular_file(path)) bytes.reserve(fs::file_size(path));
    for (Bytes buffer(buffer_bytes); std::feof(file.get()) == 0;) {
        const auto piece = std::span(buffer).first(std::fread(buffer.data(), 1, buffer.size(), file.get()));
        if (std::ferror(file.get()) != 0)
            throw InputError(fmt::format("cannot read this file: {}", last_error()), origin);
        if (bytes.size() + piece.size() > bytes_max) refuse_size(path, bytes_max);
        bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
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

int Destination::open() const {
    return ::open(draft.c_str(), O_WRONLY | O_CLOEXEC | (is_device() ? O_APPEND : O_CREAT | O_TRUNC), 0666);
}

Destination destination_of(Path path) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::is_directory(status)) throw InputError("this is a folder; name a file to write", Origin(path.string()));
    if (fs::is_other(status) || path.parent_path() == "/dev") return {path, path};
    if (fs::is_symlink(path, ignored) && fs::exists(status)) path = fs::canonical(path);
    make_folder(path.parent_path());
    return {path, path.parent_path() / fmt::format(".{}.{}.part", path.filename().string(), getpid())};
}

bool write_all(int descriptor, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes = bytes.subspan(written);
    }
    return true;
}

AtomicFile::AtomicFile(Path path) {
    const Destination destination = destination_of(std::move(path));
    path_ = destination.path;
    draft_ = destination.draft;
    if (!destination.is_device()) remove_on_signal_.emplace(draft_);
    descriptor_ = destination.open();
    if (descriptor_ < 0) fail();
}

AtomicFile::~AtomicFile() {
    if (descriptor_ < 0) return;
    close(descriptor_);
    if (draft_ != path_) unlink(draft_.c_str());
}

void AtomicFile::write(std::span<const std::byte> bytes) {
    buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
    if (buffer_.size() >= buffer_bytes) flush();
}

void AtomicFile::flush() {
    if (!write_all(descriptor_, buffer_)) fail();
    buffer_.clear();
}

void AtomicFile::commit() {
    flush();
    if (draft_ != path_ && (fdatasync(descriptor_) != 0 || std::rename(draft_.c_str(), path_.c_str()) != 0)) fail();
    close(std::exchange(descriptor_, -1));
}

void AtomicFile::fail() const {
    throw EnvironmentError(fmt::format("cannot write {}: {}", path_.string(), last_error()));
}

void write_file(const Path& path, std::span<const std::byte> bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

void write_file(const Path& path, std::string_view text) {
    write_file(path, std::as_bytes(std::span(text)));
}

void write_copy(const Path& path, const Path& original) {
    AtomicFile file(path);
    fs::copy_file(original, file.draft(), fs::copy_options::overwrite_existing);
    file.commit();
}

TemporaryFolder::TemporaryFolder() {
    std::string pattern = fs::temp_directory_path() / "retick-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr)
        throw EnvironmentError(fmt::format("cannot make {}: {}", pattern, last_error()));
    path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace retick
