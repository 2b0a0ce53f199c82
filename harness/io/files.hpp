#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "harness/io/signals.hpp"
#include "sim/engine/data/assets.hpp"

namespace retick {

using Path = std::filesystem::path;

inline constexpr std::uint64_t file_bytes_max = std::uint64_t{1} << 30;
inline constexpr std::uint64_t text_bytes_max = std::uint64_t{256} << 20;

/// Throws InputError, without reading, for a folder, a device and a file that is too large.
void require_file_within(const Path& path, std::uint64_t bytes_max = file_bytes_max);

/// A whole file. Throws InputError, with the file as its origin, when it is missing, unreadable or too large.
Bytes read_file(const Path& path, std::uint64_t bytes_max = file_bytes_max);

/// A text file as UTF-8 with "\n" line ends, whether it was saved with a byte-order mark, as UTF-16 or with CRLF.
std::string read_text(const Path& path);

/// Makes a folder and those above it. Throws EnvironmentError.
void make_folder(const Path& folder);

/// Where a new file goes: links are followed, and the content is first written beside it under a hidden name.
struct Destination {
    Path path;
    /// The same as `path` for a device or a pipe.
    Path draft;

    bool is_device() const { return draft == path; }
    /// Opens the draft for writing. Negative on failure, with the cause in errno.
    int open() const;
};

/// Makes the folder that the file needs. Throws InputError when the path is a folder itself.
Destination destination_of(Path path);

/// False on failure, with the cause in errno.
bool write_all(int descriptor, std::span<const std::byte> bytes);

/// A file that appears whole or not at all. It is written under another name, which is removed again unless `commit`
/// is reached, so a failure leaves what was there before. Devices such as /dev/stdout are written directly.
/// Throws EnvironmentError.
class AtomicFile {
public:
    explicit AtomicFile(Path path);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
    /// Where the content lies until `commit`, for a library that wants to write it by name.
    const Path& draft() const { return draft_; }
    void commit();

private:
    void flush();
    [[noreturn]] void fail() const;

    Path path_;
    Path draft_;
    std::optional<RemoveOnSignal> remove_on_signal_;
    int descriptor_ = -1;
    Bytes buffer_;
};

void write_file(const Path& path, std::span<const std::byte> bytes);
void write_file(const Path& path, std::string_view text);
/// As `write_file`, for a file of any size.
void write_copy(const Path& path, const Path& original);

/// A new folder in the system's temporary one, removed with all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const Path& path() const { return path_; }
    Path operator/(const Path& name) const { return path_ / name; }

private:
    Path path_;
};

}  // namespace retick
