#include "harness/replay/replay_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "harness/io/console.hpp"
#include "harness/io/draft.hpp"
#include "harness/io/guard.hpp"
#include "harness/io/ranges.hpp"

namespace retick {
namespace {

namespace fs = std::filesystem;

/// NAME.suffix, or with a number if an earlier crash left that.
Path free_name(const Path& path, std::string_view suffix) {
    std::error_code ignored;
    Path name = fmt::format("{}.{}", path.string(), suffix);
    for (int number = 2; fs::exists(fs::symlink_status(name, ignored)) || is_declared_output(name); ++number) {
        name = fmt::format("{}.{}{}", path.string(), suffix, number);
    }
    return name;
}

/// A game that names one file at every start means to replace it, and must not fill its player's disk. CMake defines
/// this macro for the game's library alone.
#ifdef retick_game_EXPORTS
constexpr bool replaces_played_games = true;
#else
constexpr bool replaces_played_games = false;
#endif

/// Only the window and outside games record a scenario that has no end.
bool was_played(const Path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(fs::symlink_status(path, ignored))) return false;
    try {
        release_from_guard(path);
        BlockReader reader(path);
        const std::optional<Block> block = reader.read(preamble_bytes);
        if (!block || block->kind != BlockKind::header) return false;
        const Bytes payload = block->payload({});
        Decoder in(payload);
        const Value scenario = in.value()["scenario"];
        return scenario["ticks"] == Value(ticks_max) && !(replaces_played_games && scenario.has("game"));
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

ReplayFile::ReplayFile(Path path, Link link) : draft_(std::make_unique<Draft>(std::move(path), link, 0)) {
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

std::uint64_t ReplayFile::append(const Block& block) {
    const std::uint64_t offset = size_;
    block_.clear();
    encode_copied_block(block_, offset, block);
    write(block_.bytes());
    return offset;
}

void ReplayFile::write(ByteSpan bytes) {
    RETICK_ASSERT(draft_ != nullptr, "a replay is written after it was closed");
    if (!draft_->write(bytes)) fail();
    size_ += bytes.size();
}

void ReplayFile::publish() {
    if (draft_->is_published()) return;
    const Path& path = draft_->path();
    std::error_code ignored;
    if (fs::exists(fs::symlink_status(path, ignored))) {
        guard_write(path);
        const Path previous = free_name(path, "previous");
        // A second name leaves no moment without a file at the path, but not every file system has them.
        if (link(path.c_str(), previous.c_str()) != 0 && std::rename(path.c_str(), previous.c_str()) != 0) fail();
        previous_ = previous;
    }
    if (!draft_->publish()) fail();
}

void ReplayFile::close() {
    if (!draft_->sync()) fail();
    publish();
    if (!previous_.empty() && was_played(previous_)) {
        Console().warn("the recording that was here cannot be played again, so it is kept as " + previous_.string(),
                       Origin(draft_->path().string()));
    } else if (!previous_.empty()) {
        unlink(previous_.c_str());
    }
    draft_.reset();
}

void ReplayFile::discard() {
    abandon(false);
}

Path ReplayFile::abandon(bool keep) noexcept {
    // It holds the lock until the files have their names.
    const std::unique_ptr<Draft> draft = std::move(draft_);
    if (!draft || draft->is_device()) return {};
    const Path& path = draft->path();
    Path kept;
    if (draft->is_published() && keep) {
        kept = previous_.empty() ? path : free_name(path, "incomplete");
        if (std::rename(path.c_str(), kept.c_str()) != 0) return path;
    } else if (draft->is_published()) {
        unlink(path.c_str());
    }
    // Renaming one name of a file to its other name does nothing, and leaves both.
    if (!previous_.empty() && std::rename(previous_.c_str(), path.c_str()) == 0) unlink(previous_.c_str());
    return kept;
}

void ReplayFile::fail() {
    const std::string cause = std::generic_category().message(errno);
    const Path path = draft_->path();
    const Path kept = abandon(true);
    throw EnvironmentError(fmt::format("cannot write {}: {}{}", path.string(), cause,
                                       kept.empty() ? "" : "; the ticks recorded so far are in " + kept.string()));
}

}  // namespace retick
