#include "harness/replay/replay_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace retick {
namespace {

namespace fs = std::filesystem;

/// NAME.suffix, or with a number if an earlier crash left that.
Path free_name(const Path& path, std::string_view suffix) {
    std::error_code ignored;
    Path name = fmt::format("{}.{}", path.string(), suffix);
    for (int number = 2; fs::exists(name, ignored); ++number) {
        name = fmt::format("{}.{}{}", path.string(), suffix, number);
    }
    return name;
}

}  // namespace

ReplayFile::ReplayFile(Path path) : path_(std::move(path)) {
    const Destination destination = destination_of(path_);
    path_ = destination.path;
    is_device_ = destination.is_device();
    if (!is_device_) {
        draft_ = destination.draft;
        remove_draft_on_signal_.emplace(draft_);
    }
    descriptor_ = destination.open();
    if (descriptor_ < 0) fail();
    // Only a sign for `retick note`, so a file system without locks is no failure.
    flock(descriptor_, LOCK_EX | LOCK_NB);
    write(encode_preamble());
}

ReplayFile::~ReplayFile() {
    abandon(true);
}

std::uint64_t ReplayFile::append(BlockKind kind, ByteSpan payload) {
    const std::uint64_t offset = size_;
    block_.clear();
    encode_block(block_, offset, kind, payload);
    write(block_.bytes());
    return offset;
}

void ReplayFile::write(ByteSpan bytes) {
    RETICK_ASSERT(descriptor_ >= 0, "a replay is written after it was closed");
    if (!write_all(descriptor_, bytes)) fail();
    size_ += bytes.size();
}

void ReplayFile::publish() {
    if (draft_.empty()) return;
    std::error_code ignored;
    if (fs::exists(path_, ignored)) {
        const Path previous = free_name(path_, "previous");
        // A second name leaves no moment without a file at the path, but not every file system has them.
        if (link(path_.c_str(), previous.c_str()) != 0 && std::rename(path_.c_str(), previous.c_str()) != 0) fail();
        previous_ = previous;
    }
    if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
    draft_.clear();
}

void ReplayFile::close() {
    if (!is_device_ && fdatasync(descriptor_) != 0) fail();
    publish();
    ::close(std::exchange(descriptor_, -1));
    if (!previous_.empty()) unlink(previous_.c_str());
}

void ReplayFile::discard() {
    abandon(false);
}

Path ReplayFile::abandon(bool keep) noexcept {
    if (descriptor_ < 0) return {};
    ::close(std::exchange(descriptor_, -1));
    if (is_device_) return {};
    Path kept;
    if (!draft_.empty() || !keep) {
        unlink((draft_.empty() ? path_ : draft_).c_str());
    } else {
        kept = previous_.empty() ? path_ : free_name(path_, "incomplete");
        if (std::rename(path_.c_str(), kept.c_str()) != 0) return path_;
    }
    // Renaming one name of a file to its other name does nothing, and leaves both.
    if (!previous_.empty() && std::rename(previous_.c_str(), path_.c_str()) == 0) unlink(previous_.c_str());
    return kept;
}

void ReplayFile::fail() {
    const std::string cause = std::generic_category().message(errno);
    const Path kept = abandon(true);
    throw EnvironmentError(fmt::format("cannot write {}: {}{}", path_.string(), cause,
                                       kept.empty() ? "" : "; the ticks recorded so far are in " + kept.string()));
}

}  // namespace retick
