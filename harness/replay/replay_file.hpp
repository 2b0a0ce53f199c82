#pragma once

#include <cstdint>
#include <memory>

#include "harness/replay/blocks.hpp"

namespace retick {

/// When a new replay takes its name.
enum class Publish : std::uint8_t {
    /// As soon as it has a header, so that it is there after a crash.
    early,
    /// Only when it is finished. For files that can be made again.
    at_end,
};

/// A replay being written. Each block is handed to the system at once, so the death of the process loses none.
///
/// A file that was at the path is kept as NAME.previous until this one is finished. If it never is, and the process
/// lives to see that, the old file gets its name back and this one becomes NAME.incomplete. Throws EnvironmentError.
class ReplayFile {
public:
    /// Throws InputError while another run writes to the path.
    explicit ReplayFile(Path path, Link link = Link::as_named);
    ReplayFile(const ReplayFile&) = delete;
    ReplayFile& operator=(const ReplayFile&) = delete;
    ~ReplayFile();

    /// Returns the block's offset.
    std::uint64_t append(BlockKind kind, ByteSpan payload);
    /// The same for a block of another file.
    std::uint64_t append(const Block& block);
    /// Gives the file its name, unless it has it already.
    void publish();
    /// Publishes the file for good, and drops the one that it replaced, unless a person played that.
    void close();
    /// Removes the file, and puts back what was there.
    void discard();

private:
    void write(ByteSpan bytes);
    [[noreturn]] void fail();
    /// Returns where the recording is now; empty if it is gone.
    Path abandon(bool keep) noexcept;

    /// Null once it is closed.
    std::unique_ptr<Draft> draft_;
    Path previous_;
    std::uint64_t size_ = 0;
    Encoder block_;
};

}  // namespace retick
