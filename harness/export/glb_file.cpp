#include "harness/export/glb_file.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "sim/engine/error.hpp"

namespace retick {
namespace {

/// Chunks and views begin at multiples of 4 bytes.
std::size_t word_aligned(std::size_t bytes) {
    return (bytes + 3) / 4 * 4;
}

void require_glb_size(std::size_t bytes) {
    if (bytes > UINT32_MAX)
        throw InputError("a .glb holds at most 4 GiB; export fewer ticks, or give them a larger step");
}

}  // namespace

std::int64_t GlbFile::add(const std::string& list, Json item) {
    lists_[list].push_back(std::move(item));
    return std::ssize(lists_[list]) - 1;
}

std::int64_t GlbFile::add_bytes(std::span<const std::byte> bytes, Use use) {
    require_glb_size(buffer_.size() + bytes.size());
    Json view = Json::object({{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", bytes.size()}});
    if (use != Use::other) view.set("target", static_cast<int>(use));
    buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
    buffer_.resize(word_aligned(buffer_.size()));
    return add("bufferViews", std::move(view));
}

std::int64_t GlbFile::add_floats(std::span<const float> numbers, int width, Use use) {
    constexpr int float_type = 5126;
    constexpr std::array types{"SCALAR", "VEC2", "VEC3", "VEC4"};
    std::vector<double> least(numbers.begin(), numbers.begin() + width);
    std::vector<double> most = least;
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        least[index % width] = std::min<double>(least[index % width], numbers[index]);
        most[index % width] = std::max<double>(most[index % width], numbers[index]);
    }
    return add("accessors", Json::object({{"bufferView", add_bytes(std::as_bytes(numbers), use)},
                                          {"componentType", float_type},
                                          {"count", numbers.size() / width},
                                          {"type", types.at(width - 1)},
                                          {"min", least},
                                          {"max", most}}));
}

std::int64_t GlbFile::add_indices(std::span<const std::uint32_t> indices) {
    constexpr int unsigned_int_type = 5125;
    return add("accessors", Json::object({{"bufferView", add_bytes(std::as_bytes(indices), Use::indices)},
                                          {"componentType", unsigned_int_type},
                                          {"count", indices.size()},
                                          {"type", "SCALAR"}}));
}

void GlbFile::write(const Path& path, Json document) const {
    for (const auto& [name, items] : lists_) document.set(name, items);
    document.set("buffers", std::vector<Json>(1, Json::object({{"byteLength", buffer_.size()}})));
    std::string text = document.to_string();
    text.resize(word_aligned(text.size()), ' ');
    const std::size_t total = 28 + text.size() + buffer_.size();
    require_glb_size(total);

    AtomicFile file(path);
    const auto write_word = [&](std::size_t number) {
        const auto word = static_cast<std::uint32_t>(number);
        file.write(std::as_bytes(std::span(&word, 1)));
    };
    file.write("glTF");
    write_word(2);
    write_word(total);
    write_word(text.size());
    file.write("JSON");
    file.write(text);
    write_word(buffer_.size());
    file.write(std::string_view("BIN\0", 4));
    file.write(buffer_);
    file.commit();
}

}  // namespace retick
