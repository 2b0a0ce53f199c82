#include "harness/import/vox_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>

#include "sim/engine/error.hpp"

namespace retick::vox {
namespace {

constexpr std::int32_t object_side_max = 256;
constexpr std::size_t tag_bytes = 4;

using Attributes = std::map<std::string_view, std::string_view>;

/// Reads the format's little-endian values from one part of the file.
class Reader {
public:
    /// `overrun` says what is wrong when the bytes run out.
    Reader(std::span<const std::byte> bytes, std::string overrun) : rest_(bytes), overrun_(std::move(overrun)) {}

    bool at_end() const { return rest_.empty(); }

    std::span<const std::byte> bytes(std::uint64_t count) {
        if (count > rest_.size()) refuse_damaged(overrun_);
        return std::exchange(rest_, rest_.subspan(count)).first(count);
    }
    std::uint32_t count() {
        std::uint32_t value = 0;
        const std::span<const std::byte> part = bytes(sizeof value);
        for (std::size_t at = 0; at < part.size(); ++at) value |= std::to_integer<std::uint32_t>(part[at]) << (8 * at);
        return value;
    }
    std::int32_t integer() { return static_cast<std::int32_t>(count()); }
    std::string_view text(std::size_t length) { return {reinterpret_cast<const char*>(bytes(length).data()), length}; }

    Attributes attributes() {
        Attributes all;
        for (std::uint32_t left = count(); left > 0; --left) {
            const std::string_view key = text(count());
            all[key] = text(count());
        }
        return all;
    }

private:
    std::span<const std::byte> rest_;
    std::string overrun_;
};

/// An attribute that holds whole numbers with spaces between them, or `fallback` when it is absent.
template <std::size_t Count>
std::array<std::int32_t, Count> numbers(const Attributes& attributes, std::string_view key,
                                        std::array<std::int32_t, Count> fallback = {}) {
    const auto found = attributes.find(key);
    if (found == attributes.end()) return fallback;
    std::string_view text = found->second;
    std::array<std::int32_t, Count> all{};
    for (std::int32_t& number : all) {
        text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error != std::errc{} || number < -translation_max || number > translation_max) {
            refuse_damaged(fmt::format("the attribute {} does not hold {} whole number{} within ±{}", key, Count,
                                       Count == 1 ? "" : "s", translation_max));
        }
        text.remove_prefix(end - text.data());
    }
    return all;
}

bool is_hidden(const Attributes& attributes) {
    const auto found = attributes.find("_hidden");
    return found != attributes.end() && found->second == "1";
}

/// Bits 0-1 and 2-3 of a rotation give the column of the entry in its first two rows, and bits 4-6 each row's sign.
Transform transform_of(const Attributes& frame) {
    constexpr std::int32_t identity = 0b0100;
    const auto [code] = numbers<1>(frame, "_r", {identity});
    const auto [x, y, z] = numbers<3>(frame, "_t");
    const int first = code & 3;
    const int second = code >> 2 & 3;
    if (code < 0 || code >= 1 << 7 || first == 3 || second == 3 || first == second) {
        refuse_damaged(fmt::format("{} is not a rotation", code));
    }
    const auto row = [bits = code](int column, int sign_bit) {
        return Transform().rows.at(column) * ((bits >> sign_bit & 1) != 0 ? -1 : 1);
    };
    return {{row(first, 4), row(second, 5), row(3 - first - second, 6)}, {x, y, z}};
}

/// Whether a key frame comes before all that were seen so far.
bool is_earliest(const Attributes& frame, std::optional<std::int32_t>& earliest) {
    const auto [number] = numbers<1>(frame, "_f");
    if (earliest && *earliest <= number) return false;
    earliest = number;
    return true;
}

void read_transform(Reader& chunk, Node& node) {
    node.children = {chunk.integer()};
    chunk.integer();  // reserved
    node.layer = chunk.integer();
    std::optional<std::int32_t> earliest;
    for (std::uint32_t left = chunk.count(); left > 0; --left) {
        const Attributes frame = chunk.attributes();
        if (is_earliest(frame, earliest)) node.transform = transform_of(frame);
    }
}

void read_group(Reader& chunk, Node& node) {
    for (std::uint32_t left = chunk.count(); left > 0; --left) node.children.push_back(chunk.integer());
}

void read_shape(Reader& chunk, Node& node) {
    std::optional<std::int32_t> earliest;
    for (std::uint32_t left = chunk.count(); left > 0; --left) {
        const std::int32_t object = chunk.integer();
        if (is_earliest(chunk.attributes(), earliest)) node.object = object;
    }
}

void read_node(Reader& chunk, void (*read_rest)(Reader&, Node&), File& file) {
    const auto [entry, is_new] = file.nodes.try_emplace(chunk.integer());
    if (!is_new) refuse_damaged(fmt::format("two nodes have the id {}", entry->first));
    entry->second.hidden = is_hidden(chunk.attributes());
    read_rest(chunk, entry->second);
}

Int3 read_size(Reader& chunk) {
    const Int3 size{chunk.integer(), chunk.integer(), chunk.integer()};
    if (!Box{{}, Int3{1, 1, 1} * object_side_max}.contains(size)) {
        refuse_damaged(fmt::format("an object's size is {}x{}x{}, and no side can be over {} or negative", size.x,
                                   size.y, size.z, object_side_max));
    }
    return size;
}

Object read_object(Reader& chunk, std::optional<Int3> size) {
    if (!size) refuse_damaged("an XYZI chunk has no SIZE chunk before it");
    const std::span<const std::byte> voxels = chunk.bytes(std::uint64_t{chunk.count()} * Object::voxel_bytes);
    for (std::size_t at = 0; at < voxels.size(); at += Object::voxel_bytes) {
        if (!Box::of_size(*size).contains(position_of(voxels.subspan(at)))) {
            refuse_damaged("a voxel lies outside its object's size");
        }
    }
    return {*size, voxels};
}

void read_palette(Reader& chunk, Palette& palette) {
    for (std::uint32_t& colour : std::span(palette).subspan(1)) {
        const std::uint32_t abgr = chunk.count();
        colour = (abgr & 0xff) << 16 | (abgr & 0xff00) | (abgr >> 16 & 0xff);
    }
}

/// A cube of six levels a side without black, then ramps of red, green, blue and grey through the levels between.
Palette default_palette() {
    constexpr std::uint32_t levels = 6;
    constexpr std::uint32_t level_step = 0x33;
    Palette palette{};
    std::size_t index = 1;
    for (std::uint32_t cell = levels * levels * levels - 1; cell > 0; --cell) {
        palette.at(index++) = (cell / levels / levels << 16 | cell / levels % levels << 8 | cell % levels) * level_step;
    }
    for (const std::uint32_t channels : {0x110000, 0x001100, 0x000011, 0x111111}) {
        for (std::uint32_t digit = 0xe; digit > 0; --digit) {
            if (digit % 3 != 0) palette.at(index++) = channels * digit;
        }
    }
    return palette;
}

/// The chunks within the one that holds all others.
Reader read_header(std::span<const std::byte> bytes) {
    constexpr std::string_view magic = "VOX ";
    Reader whole(bytes, fmt::format("it is cut off after {} bytes", bytes.size()));
    if (whole.text(magic.size()) != magic) {
        throw InputError("this is not a MagicaVoxel file, which begins with \"VOX \"; export it as one");
    }
    if (const std::int32_t version = whole.integer(); version != 150 && version != 200) {
        throw InputError(fmt::format("this .vox file has version {}; save it as version 150 or 200", version));
    }
    if (whole.text(tag_bytes) != "MAIN") refuse_damaged("its first chunk is not MAIN");
    const std::uint32_t content_bytes = whole.count();
    const std::uint32_t children_bytes = whole.count();
    whole.bytes(content_bytes);
    return {whole.bytes(children_bytes), "a chunk runs past the end of the MAIN chunk"};
}

}  // namespace

void refuse_damaged(std::string_view cause) {
    throw InputError(
        fmt::format("this .vox file is damaged: {}; copy it again, or save it again from MagicaVoxel", cause));
}

File parse(std::span<const std::byte> bytes) {
    File file{.palette = default_palette()};
    std::optional<Int3> size;
    for (Reader chunks = read_header(bytes); !chunks.at_end();) {
        const std::string_view tag = chunks.text(tag_bytes);
        const std::uint32_t content_bytes = chunks.count();
        const std::uint32_t children_bytes = chunks.count();
        Reader chunk(chunks.bytes(content_bytes),
                     fmt::format("one of its {} chunks is too short for its content", tag));
        chunks.bytes(children_bytes);
        if (tag == "SIZE") size = read_size(chunk);
        if (tag == "XYZI") file.objects.push_back(read_object(chunk, std::exchange(size, std::nullopt)));
        if (tag == "RGBA") read_palette(chunk, file.palette);
        if (tag == "nTRN") read_node(chunk, read_transform, file);
        if (tag == "nGRP") read_node(chunk, read_group, file);
        if (tag == "nSHP") read_node(chunk, read_shape, file);
        if (tag == "LAYR") {
            const std::int32_t layer = chunk.integer();
            if (is_hidden(chunk.attributes())) file.hidden_layers.insert(layer);
        }
    }
    return file;
}

}  // namespace retick::vox
