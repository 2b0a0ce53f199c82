#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "sim/engine/state/columns.hpp"

namespace retick::game {

/// Copies the columns of a game's structs to records, which have nothing between their columns, and back.
class Packing {
public:
    explicit Packing(std::size_t struct_bytes) : struct_bytes_(struct_bytes) {}

    /// Adds `count` numbers, whose offset is that in the struct. Throws InputError, which names the owner.
    void add(const Column& first, std::size_t count, std::string_view owner);

    /// With their offsets in the record.
    const std::vector<Column>& columns() const { return columns_; }
    std::size_t struct_bytes() const { return struct_bytes_; }
    std::size_t record_bytes() const { return record_bytes_; }
    /// Whether the structs are records as they lie.
    bool is_dense() const { return runs_.size() == 1 && record_bytes_ == struct_bytes_; }
    /// Where the first column lies in the struct.
    std::size_t first_offset() const { return runs_.front().in_struct; }

    /// `records` has room for `slack_bytes` more than it gets.
    void pack(const std::byte* structs, std::size_t count, std::byte* records) const;
    /// Leaves the rest of each struct as it is.
    void unpack(const std::byte* records, std::size_t count, std::byte* structs) const;

    static constexpr std::size_t slack_bytes = 32;

private:
    /// Bytes that lie together in both.
    struct Run {
        std::size_t in_struct = 0;
        std::size_t in_record = 0;
        std::size_t bytes = 0;
    };

    /// A copy of `slack_bytes`. Together, and in order, they cover the runs.
    struct Move {
        std::size_t in_struct = 0;
        std::size_t in_record = 0;
    };

    std::size_t struct_bytes_;
    std::size_t record_bytes_ = 0;
    std::vector<Column> columns_;
    std::vector<Run> runs_;
    std::vector<Move> moves_;
};

}  // namespace retick::game
