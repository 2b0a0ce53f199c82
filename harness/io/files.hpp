#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/engine/data/assets.hpp"

namespace retick {

using Path = std::filesystem::path;

inline constexpr std::uint64_t file_bytes_max = std::uint64_t{1} << 30;
inline constexpr std::uint64_t text_bytes_max = std::uint64_t{256} << 20;

/// Comes before every read. Throws InputError for a folder, a device, a file that is too large, and one of the
/// command's outputs (see guard.hpp).
void require_file_within(const Path& path, std::uint64_t bytes_max = file_bytes_max);

/// A whole file. Throws InputError, with the file as its origin, when it is missing, unreadable or too large.
Bytes read_file(const Path& path, std::uint64_t bytes_max = file_bytes_max);

/// A text file as UTF-8 with "\n" line ends, whether it was saved with a byte-order mark, as UTF-16 or with CRLF.
std::string read_text(const Path& path);

/// Makes a folder and those above it. Throws EnvironmentError.
void make_folder(const Path& folder);

/// What a write does with a symbolic link at its path.
enum class Link : std::uint8_t {
    /// `follow` for a path that the command line names as an output, and `replace` for any other.
    as_named,
    /// Writes the file that it leads to. For a path that the user named, which may also be a device.
    follow,
    /// Replaces it, and leaves its target alone. For a path that Retick chose.
    replace,
};

/// False on failure, with the cause in errno.
bool write_all(int descriptor, std::span<const std::byte> bytes);

class Draft;

/// A file that appears whole or not at all, so a failure leaves what was there before: see Draft. Throws InputError for
/// a path that must not be written, and EnvironmentError.
class AtomicFile {
public:
    explicit AtomicFile(Path path, Link link = Link::as_named);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(std::span<const std::byte> bytes);
    void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
    /// Where the content lies until `commit`, for a library that wants to write it by name.
    const Path& draft();
    void commit();

private:
    void flush();

    std::unique_ptr<Draft> draft_;
    Bytes buffer_;
};

void write_file(const Path& path, std::span<const std::byte> bytes, Link link = Link::as_named);
void write_file(const Path& path, std::string_view text, Link link = Link::as_named);
/// As `write_file`, for a file of any size.
void write_copy(const Path& path, const Path& original, Link link = Link::as_named);

/// A new folder in the system's temporary one, removed with all that it holds. If this process dies first, the next
/// one that makes such a folder removes it.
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
    /// Held while the folder is in use.
    int lock_ = -1;
};

}  // namespace retick
