#include "harness/game/library/packing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "harness/game/verbs.hpp"
#include "sim/engine/math/rounding.hpp"

namespace retick::game {
namespace {

constexpr std::size_t columns_max = 4096;

}  // namespace

void Packing::add(const Column& first, std::size_t count, std::string_view owner) {
    require_to_fit(first, count, struct_bytes_, owner);
    if (count > columns_max - columns_.size()) {
        throw InputError(fmt::format("with {}, {} has over {} numbers; name a long array with retick_fixed_array",
                                     first.name, owner, columns_max));
    }
    const Run added{first.offset, record_bytes_, first.bytes * count};
    const auto overlaps = [&](const Run& run) {
        return run.in_struct < added.in_struct + added.bytes && added.in_struct < run.in_struct + run.bytes;
    };
    if (std::ranges::any_of(runs_, overlaps))
        throw InputError(fmt::format("{} of {} overlaps another column; name each byte once", first.name, owner));

    if (!runs_.empty() && runs_.back().in_struct + runs_.back().bytes == added.in_struct) {
        runs_.back().bytes += added.bytes;
    } else {
        runs_.push_back(added);
    }
    const Run& last = runs_.back();
    std::erase_if(moves_, [&](const Move& move) { return move.in_record >= last.in_record; });
    for (std::size_t done = 0; done < last.bytes; done += slack_bytes)
        moves_.push_back({last.in_struct + done, last.in_record + done});
    for (std::size_t index = 0; index < count; ++index) {
        Column& column = columns_.emplace_back(first);
        if (count > 1) column.name += fmt::format(".{}", index);
        column.offset = static_cast<std::uint32_t>(record_bytes_);
        record_bytes_ += column.bytes;
    }
}

void Packing::pack(const std::byte* structs, std::size_t count, std::byte* records) const {
    // A copy of a fixed size is two instructions, where a call of memcpy is dozens. What it copies too much, the next
    // one overwrites. The last structs are copied exactly, so that nothing beyond the array is read.
    const std::size_t quick = count - std::min(count, divide_up(slack_bytes, struct_bytes_));
    const std::size_t from_stride = struct_bytes_;
    const std::size_t to_stride = record_bytes_;
    const auto copy_quickly = [&](const auto moves) {
        for (std::size_t index = 0; index < quick; ++index, structs += from_stride, records += to_stride) {
#pragma GCC unroll 4
            for (const Move& move : moves) std::memcpy(records + move.in_record, structs + move.in_struct, slack_bytes);
        }
    };
    // A few offsets stay in registers, and their loop is unrolled.
    switch (moves_.size()) {
        case 1: copy_quickly(std::array{moves_[0]}); break;
        case 2: copy_quickly(std::array{moves_[0], moves_[1]}); break;
        case 3: copy_quickly(std::array{moves_[0], moves_[1], moves_[2]}); break;
        case 4: copy_quickly(std::array{moves_[0], moves_[1], moves_[2], moves_[3]}); break;
        default: copy_quickly(std::span(moves_));
    }
    for (std::size_t index = quick; index < count; ++index, structs += from_stride, records += to_stride) {
        for (const Run& run : runs_) std::memcpy(records + run.in_record, structs + run.in_struct, run.bytes);
    }
}

void Packing::unpack(const std::byte* records, std::size_t count, std::byte* structs) const {
    for (std::size_t index = 0; index < count; ++index, structs += struct_bytes_, records += record_bytes_) {
        for (const Run& run : runs_) std::memcpy(structs + run.in_struct, records + run.in_record, run.bytes);
    }
}

}  // namespace retick::game
