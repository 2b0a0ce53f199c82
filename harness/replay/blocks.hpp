#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "harness/io/files.hpp"
#include "harness/replay/codec.hpp"

// The container of a replay: a preamble, then checksummed blocks. docs/replay-format.md defines it.

namespace retick {

inline constexpr std::uint32_t replay_format_version = 1;
inline constexpr std::uint64_t preamble_bytes = 16;

/// Readers skip the kinds that they do not know.
enum class BlockKind : std::uint8_t {
    header = 'H',
    asset = 'A',
    inputs = 'I',
    tick = 'T',
    pack = 'P',
    mask = 'M',
    keyframe = 'K',
    signpost = 'S',
    note = 'N',
    camera = 'C',
    end = 'E',
};

/// The first bytes of a file.
Bytes encode_preamble(std::uint32_t format_version = replay_format_version);

/// Appends a block that will lie at `offset` in its file, compressed if that makes it smaller.
void encode_block(Encoder& out, std::uint64_t offset, BlockKind kind, ByteSpan payload);
/// The same for a first byte and a content that are already as the file will have them.
void encode_stored_block(Encoder& out, std::uint64_t offset, std::uint8_t code, ByteSpan stored);

struct Block;
/// The same for a block of another file, which is not unpacked.
void encode_copied_block(Encoder& out, std::uint64_t offset, const Block& block);

/// The payload of a signpost, which a reader finds by searching backwards from the end of the file.
Bytes encode_signpost(std::uint64_t keyframe_offset);

/// Whether a file is named or begins like a replay.
bool is_replay(const Path& path);

/// A block whose checksum is right.
struct Block {
    BlockKind kind{};
    bool compressed = false;
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
    /// Valid until its reader reads again.
    ByteSpan stored;

    Bytes payload(Allowance allowance) const {
        return compressed ? decompress(stored, allowance) : Bytes(stored.begin(), stored.end());
    }
};

/// Reads blocks anywhere in a file, through a small window. Copies share the open file, and each may be used on
/// another thread. What is appended to the file after it was opened is not seen.
class BlockReader {
public:
    /// Throws InputError unless the file begins as a replay of a format that this build reads.
    explicit BlockReader(const Path& path);

    std::uint32_t format_version() const { return format_version_; }
    std::uint64_t file_bytes() const { return file_bytes_; }

    /// Nothing when no whole block with the right checksum begins there.
    std::optional<Block> read(std::uint64_t offset);
    /// Fewer bytes at the end of the file. They are valid until the next read.
    ByteSpan bytes_at(std::uint64_t offset, std::uint64_t size);
    /// The offset of the keyframe that the last sound signpost names.
    std::optional<std::uint64_t> last_signposted_keyframe();
    /// Whether all from this offset on could be the start of one block, as a writer that was stopped leaves it.
    bool ends_within_block(std::uint64_t offset);

private:
    void check_preamble();
    bool has_small_block_after(std::uint64_t offset);

    Origin origin_;
    std::shared_ptr<std::FILE> file_;
    std::uint64_t file_bytes_ = 0;
    std::uint32_t format_version_ = 0;
    std::uint64_t window_offset_ = 0;
    Bytes window_;
};

}  // namespace retick
