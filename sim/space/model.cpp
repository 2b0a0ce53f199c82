#include "sim/space/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "sim/engine/data/assets.hpp"
#include "sim/space/terrain_fields.hpp"

namespace retick::terrain {
namespace {

constexpr std::array magic{std::byte{'R'}, std::byte{'T'}, std::byte{'K'}, std::byte{'V'}};
constexpr std::int64_t format_version = 1;
constexpr std::int64_t colour_max = painted | 0xffffff;

constexpr int digit_bits = 7;
constexpr int digit_mask = (1 << digit_bits) - 1;
constexpr int more_digits = 1 << digit_bits;
/// Enough to count the voxels of the largest model.
constexpr int number_bits_max = 6 * digit_bits;

std::int64_t index_of(Int3 at, Int3 size) {
    return (std::int64_t{at.x} * size.y + at.y) * size.z + at.z;
}

Int3 position_of(std::int64_t index, Int3 size) {
    return {static_cast<int>(index / size.z / size.y), static_cast<int>(index / size.z % size.y),
            static_cast<int>(index % size.z)};
}

void write_number(Bytes& bytes, std::int64_t number) {
    for (; number > digit_mask; number >>= digit_bits) bytes.push_back(static_cast<std::byte>(number | more_digits));
    bytes.push_back(static_cast<std::byte>(number));
}

[[noreturn]] void refuse_damaged(std::string_view cause) {
    throw InputError(fmt::format("this model is damaged: {}; import it again from its source", cause));
}

/// Takes a number off the front of the bytes. `what` names it in the error when it is not from `min` to `max`.
std::int64_t take_number(std::span<const std::byte>& bytes, std::int64_t min, std::int64_t max, std::string_view what) {
    std::int64_t number = 0;
    for (int shift = 0; shift < number_bits_max; shift += digit_bits) {
        if (bytes.empty()) refuse_damaged("it is cut off");
        const auto digit = std::to_integer<std::int64_t>(bytes.front());
        bytes = bytes.subspan(1);
        number |= (digit & digit_mask) << shift;
        if (number > max) break;
        if (digit < more_digits && number >= min) return number;
        if (digit < more_digits) break;
    }
    refuse_damaged(fmt::format("{} is out of range", what));
}

std::uint32_t take_colour(std::span<const std::byte>& bytes, std::vector<std::uint32_t>& palette) {
    const std::int64_t index = take_number(bytes, 0, std::ssize(palette), "a colour's index");
    if (index == std::ssize(palette)) {
        palette.push_back(static_cast<std::uint32_t>(take_number(bytes, 0, colour_max, "a colour")));
        if (palette.back() != 0 && palette.back() < painted) refuse_damaged("a colour is out of range");
    }
    return palette[index];
}

std::vector<ModelRun> take_runs(std::span<const std::byte>& bytes, Int3 size) {
    const std::int64_t volume = Box::of_size(size).volume();
    std::vector<ModelRun> runs;
    std::vector<std::uint32_t> palette;
    std::int64_t next = 0;
    for (std::int64_t left = take_number(bytes, 1, volume, "the number of runs"); left > 0; --left) {
        next += take_number(bytes, 0, volume - next - 1, "a run's position");
        const Int3 bottom = position_of(next, size);
        const auto height = static_cast<int>(take_number(bytes, 1, size.z - bottom.z, "a run's height"));
        append_run(runs, {bottom, height, take_colour(bytes, palette)});
        next += height;
    }
    return runs;
}

}  // namespace

std::int64_t Model::voxel_count() const {
    std::int64_t count = 0;
    for (const ModelRun& run : runs) count += run.height;
    return count;
}

void append_run(std::vector<ModelRun>& runs, const ModelRun& run) {
    if (!runs.empty() && runs.back().colour == run.colour && runs.back().box().high + Int3{0, 0, 1} == run.bottom) {
        runs.back().height += run.height;
    } else {
        runs.push_back(run);
    }
}

Model make_model(std::vector<ModelVoxel> voxels) {
    std::ranges::stable_sort(voxels, {}, &ModelVoxel::at);
    std::vector<ModelRun> runs;
    for (std::size_t index = 0; index < voxels.size(); ++index) {
        const ModelVoxel& voxel = voxels[index];
        const bool is_covered = index + 1 < voxels.size() && voxels[index + 1].at == voxel.at;
        if (!is_covered) append_run(runs, {voxel.at, 1, voxel.colour});
    }
    return model_of_runs(runs);
}

Model model_of_runs(std::span<const ModelRun> runs) {
    if (runs.empty()) throw InputError("this model has no visible voxels; add some, or show what is hidden");
    Box bounds;
    for (const ModelRun& run : runs) bounds = bounds.joined(run.box());
    Model model{.size = bounds.size()};
    if (std::max({model.size.x, model.size.y, model.size.z}) > model_side_max) {
        throw InputError(fmt::format("this model spans {}x{}x{} voxels; keep each side within {}", model.size.x,
                                     model.size.y, model.size.z, model_side_max));
    }
    for (const ModelRun& run : runs) append_run(model.runs, {run.bottom - bounds.low, run.height, run.colour});
    return model;
}

Bytes encode_model(const Model& model) {
    Bytes bytes(magic.begin(), magic.end());
    write_number(bytes, format_version);
    for (const int side : {model.size.x, model.size.y, model.size.z}) write_number(bytes, side);
    write_number(bytes, std::ssize(model.runs));
    std::map<std::uint32_t, std::int64_t> palette;
    std::int64_t next = 0;
    for (const ModelRun& run : model.runs) {
        const std::int64_t start = index_of(run.bottom, model.size);
        const auto [entry, is_new] = palette.try_emplace(run.colour, std::ssize(palette));
        for (const std::int64_t number : {start - next, std::int64_t{run.height}, entry->second})
            write_number(bytes, number);
        if (is_new) write_number(bytes, run.colour);
        next = start + run.height;
    }
    return bytes;
}

Model decode_model(std::span<const std::byte> bytes) {
    if (bytes.size() < magic.size() || !std::ranges::equal(bytes.first(magic.size()), magic)) {
        refuse_damaged("it does not begin with \"RTKV\"");
    }
    std::span<const std::byte> rest = bytes.subspan(magic.size());
    if (const std::int64_t version = take_number(rest, 1, digit_mask, "its version"); version != format_version) {
        throw InputError(fmt::format("this model has format version {}; open it with a newer retick", version));
    }
    const auto take_side = [&] { return static_cast<int>(take_number(rest, 1, model_side_max, "its size")); };
    Model model{.size = {take_side(), take_side(), take_side()}};
    model.runs = take_runs(rest, model.size);

    Box bounds;
    for (const ModelRun& run : model.runs) bounds = bounds.joined(run.box());
    if (bounds != Box::of_size(model.size)) refuse_damaged("its size does not fit its voxels");
    // This catches padded numbers, split runs, repeated colours and bytes after the end.
    if (!std::ranges::equal(encode_model(model), bytes)) refuse_damaged("it is not in its shortest form");
    return model;
}

}  // namespace retick::terrain
