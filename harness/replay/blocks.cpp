#include "harness/replay/blocks.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <system_error>

#include "harness/io/guard.hpp"
#include "harness/io/names.hpp"

namespace retick {
namespace {

/// As in PNG, these show a file that was sent as text.
constexpr std::string_view magic = "\x89RTK\r\n\x1a\n";
/// A signpost's kind, its size and the start of its payload.
constexpr std::string_view signpost_start = "S\x10KEYFRAME";
constexpr std::uint8_t compressed_bit = 0x80;
constexpr std::uint64_t checksum_bytes = 4;
constexpr std::uint64_t head_bytes_max = 6;
constexpr std::uint64_t window_bytes = 16 << 10;
/// Below this a zstd frame's own header eats the gain.
constexpr std::size_t compressed_bytes_min = 64;

/// The offset is part of it, so a block is valid only in its place, and not as part of an imported file.
std::uint32_t checksum(ByteSpan bytes, std::uint64_t offset) {
    return static_cast<std::uint32_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), offset));
}

std::string_view as_text(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

struct BlockHead {
    std::uint64_t head_bytes = 0;
    std::uint64_t content_bytes = 0;

    std::uint64_t block_bytes() const { return head_bytes + content_bytes + checksum_bytes; }
};

/// Nothing unless the kind and all of the size are there.
std::optional<BlockHead> head_in(ByteSpan bytes) {
    if (bytes.empty()) return std::nullopt;
    const auto last =
        std::find_if(bytes.begin() + 1, bytes.end(), [](std::byte byte) { return byte < std::byte{0x80}; });
    if (last == bytes.end()) return std::nullopt;
    return BlockHead{static_cast<std::uint64_t>(last + 1 - bytes.begin()), Decoder(bytes.subspan(1)).varint()};
}

/// Whether a recorder could have begun a block with this byte and, if it got so far, this size.
bool is_written_so(std::uint8_t code, const std::optional<BlockHead>& head) {
    const auto has_size = [&](std::uint64_t size) { return !head || head->content_bytes == size; };
    const bool is_plain = (code & compressed_bit) == 0;
    switch (static_cast<BlockKind>(code & ~compressed_bit)) {
        case BlockKind::end: return is_plain && has_size(0);
        case BlockKind::signpost: return is_plain && has_size(signpost_start[1]);
        case BlockKind::tick: return is_plain;
        case BlockKind::asset:
        case BlockKind::inputs:
        case BlockKind::pack:
        case BlockKind::mask:
        case BlockKind::keyframe:
        case BlockKind::note:
        case BlockKind::camera: return true;
        default: return false;
    }
}

}  // namespace

Bytes encode_preamble(std::uint32_t format_version) {
    Encoder out;
    out.raw(std::as_bytes(std::span(magic)));
    out.fixed(format_version);
    out.fixed(checksum(out.bytes(), 0));
    return out.take();
}

void encode_block(Encoder& out, std::uint64_t offset, BlockKind kind, ByteSpan payload) {
    const Bytes frame = payload.size() >= compressed_bytes_min && kind != BlockKind::tick ? compress(payload) : Bytes();
    const bool compressed = !frame.empty() && frame.size() < payload.size();
    const auto code = static_cast<std::uint8_t>(static_cast<std::uint8_t>(kind) | (compressed ? compressed_bit : 0));
    encode_stored_block(out, offset, code, compressed ? frame : payload);
}

void encode_stored_block(Encoder& out, std::uint64_t offset, std::uint8_t code, ByteSpan stored) {
    const std::size_t start = out.bytes().size();
    out.fixed(code);
    out.sized(stored);
    out.fixed(checksum(std::span(out.bytes()).subspan(start), offset));
}

void encode_copied_block(Encoder& out, std::uint64_t offset, const Block& block) {
    const auto code = static_cast<std::uint8_t>(static_cast<int>(block.kind) | (block.compressed ? compressed_bit : 0));
    encode_stored_block(out, offset, code, block.stored);
}

Bytes encode_signpost(std::uint64_t keyframe_offset) {
    Encoder out;
    out.raw(std::as_bytes(std::span(signpost_start.substr(2))));
    out.fixed(keyframe_offset);
    return out.take();
}

bool is_replay(const Path& path) {
    if (extension_of(path) == ".rtk") return true;
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return false;  // reading a pipe would empty it
    std::string start(magic.size(), '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start == magic;
}

BlockReader::BlockReader(const Path& path) : origin_(path.string()) {
    const ReadingSources reading;
    // It is read in pieces, so it may be of any size.
    require_file_within(path, std::numeric_limits<std::uint64_t>::max());
    std::error_code error;
    if (std::filesystem::is_fifo(path, error))
        throw InputError("a replay cannot be read from a pipe; save it as a file first", origin_);
    file_bytes_ = std::filesystem::file_size(path, error);
    std::FILE* file = error ? nullptr : std::fopen(path.c_str(), "rbe");
    if (file == nullptr) {
        const std::string cause = error ? error.message() : std::generic_category().message(errno);
        throw InputError(fmt::format("cannot open this replay: {}; check the path", cause), origin_);
    }
    file_.reset(file, std::fclose);
    check_preamble();
}

void BlockReader::check_preamble() {
    const ByteSpan preamble = bytes_at(0, preamble_bytes);
    if (!magic.starts_with(as_text(preamble).substr(0, magic.size()))) {
        throw InputError("this is not a replay, or its first bytes are damaged; `run --record` makes one", origin_);
    }
    if (preamble.size() < preamble_bytes) {
        throw InputError(fmt::format("this replay is cut off after {} bytes; get another copy", file_bytes_), origin_);
    }
    format_version_ = Decoder(preamble.subspan(magic.size())).fixed<std::uint32_t>();
    const bool sound = std::ranges::equal(preamble, encode_preamble(format_version_));
    if (format_version_ > replay_format_version) {
        throw InputError(fmt::format("this replay has format version {}{}, and this retick reads up to version {}; {}",
                                     format_version_, sound ? "" : " under a wrong checksum", replay_format_version,
                                     sound ? "use a newer retick" : "it is damaged, or needs a newer retick"),
                         origin_);
    }
    if (!sound || format_version_ == 0) {
        throw InputError("this replay is damaged in its first 16 bytes; get another copy", origin_);
    }
}

ByteSpan BlockReader::bytes_at(std::uint64_t offset, std::uint64_t size) {
    if (offset >= file_bytes_) return {};
    size = std::min(size, file_bytes_ - offset);
    if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
        window_offset_ = offset;
        window_.resize(std::min(std::max(size, window_bytes), file_bytes_ - offset));
        for (std::size_t filled = 0; filled < window_.size();) {
            const ssize_t count = pread(fileno(file_.get()), &window_[filled], window_.size() - filled,
                                        static_cast<off_t>(offset + filled));
            if (count > 0) {
                filled += count;
            } else if (count == 0 || errno != EINTR) {
                window_.clear();
                throw EnvironmentError(
                    fmt::format("cannot read {}: {}", origin_.file(),
                                count == 0 ? "it has shrunk" : std::generic_category().message(errno)));
            }
        }
    }
    return std::span(window_).subspan(offset - window_offset_, size);
}

std::optional<Block> BlockReader::read(std::uint64_t offset) {
    const std::optional<BlockHead> head = head_in(bytes_at(offset, head_bytes_max));
    if (!head || offset + head->block_bytes() > file_bytes_) return std::nullopt;

    const ByteSpan whole = bytes_at(offset, head->block_bytes());
    if (Decoder(whole.last(checksum_bytes)).fixed<std::uint32_t>() !=
        checksum(whole.first(whole.size() - checksum_bytes), offset)) {
        return std::nullopt;
    }
    const auto kind = static_cast<std::uint8_t>(whole[0]);
    return Block{static_cast<BlockKind>(kind & ~compressed_bit), (kind & compressed_bit) != 0, offset,
                 offset + whole.size(), whole.subspan(head->head_bytes, head->content_bytes)};
}

std::optional<std::uint64_t> BlockReader::last_signposted_keyframe() {
    for (std::uint64_t end = file_bytes_; end >= preamble_bytes + signpost_start.size();) {
        const std::uint64_t start = end - std::min(end - preamble_bytes, window_bytes);
        // A copy, because reading a candidate may move the window.
        const std::string text(as_text(bytes_at(start, end - start)));
        // Searching forwards is many times quicker, and most stretches have no signpost.
        std::size_t at = text.find(signpost_start) != text.npos ? text.size() : 0;
        while (at > 0 && (at = text.rfind(signpost_start, at - 1)) != text.npos) {
            if (const std::optional<Block> block = read(start + at)) {
                return Decoder(block->stored.last(sizeof(std::uint64_t))).fixed<std::uint64_t>();
            }
        }
        end = start + signpost_start.size() - 1;
    }
    return std::nullopt;
}

bool BlockReader::ends_within_block(std::uint64_t offset) {
    const ByteSpan start = bytes_at(offset, head_bytes_max);
    if (start.empty()) return true;
    const std::optional<BlockHead> head = head_in(start);
    if (!is_written_so(static_cast<std::uint8_t>(start[0]), head)) return false;
    if (!head) return start.size() < head_bytes_max;

    const std::uint64_t left = file_bytes_ - offset;
    const std::uint64_t summed = head->block_bytes() - checksum_bytes;
    if (left >= head->block_bytes()) return false;
    // A damaged size can reach past the end of the file, over blocks that are sound.
    if (left <= summed) return !has_small_block_after(offset);
    const ByteSpan there = bytes_at(offset, left);
    Encoder sum;
    sum.fixed(checksum(there.first(summed), offset));
    return as_text(sum.bytes()).starts_with(as_text(there.subspan(summed)));
}

/// Ticks, signposts and the end are all small, and summing only such blocks keeps the search linear.
bool BlockReader::has_small_block_after(std::uint64_t offset) {
    constexpr std::uint64_t small_bytes = 1024;
    while (++offset < file_bytes_) {
        const ByteSpan start = bytes_at(offset, head_bytes_max);
        const std::optional<BlockHead> head = head_in(start);
        if (!head || head->content_bytes > small_bytes) continue;
        if (is_written_so(static_cast<std::uint8_t>(start[0]), head) && read(offset)) return true;
    }
    return false;
}

}  // namespace retick
