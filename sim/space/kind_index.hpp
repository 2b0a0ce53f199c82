#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sim/space/box_tree.hpp"
#include "sim/space/publishing.hpp"

namespace retick::space {

/// The index of one kind of occupant. It follows its table's changes, and what it answers depends on the state alone.
///
/// Things lie in one of two trees. Those that have moved lately are in a small one, which is rebuilt whenever one
/// moves. Once that has cost as much as there are things, all go into the large one. So the cost follows what moves.
class KindIndex {
public:
    /// The state and the kind outlive this.
    KindIndex(const State& state, const OccupantKind& kind);

    const OccupantKind& kind() const { return *kind_; }
    void update(const View& view);

    const Occupant* find(RowId id) const;
    bool has_solids() const { return solids_ > 0; }
    /// All three append in order of id.
    void append_moving_solids(std::vector<const Occupant*>& found) const;
    void append_all(std::vector<const Occupant*>& found) const;
    void append_in(const Box& cells, std::vector<const Occupant*>& found) const;

private:
    /// The place of a row in its table.
    using Slot = std::uint32_t;

    struct Entry {
        std::optional<Occupant> occupant;
        /// Whether the small tree has it, so that its box in the large one is stale.
        bool has_moved = false;
    };
    struct Block {
        /// The records as they were described.
        std::vector<std::byte> records;
        std::array<Entry, block_rows> entries;
    };
    struct Tree {
        BoxTree boxes;
        std::vector<Slot> slots;
    };
    struct Watch {
        const Field* field = nullptr;
        Cursor cursor;
    };
    /// For each block, a bit for each row that must be described even if its record is the same.
    using Changes = std::map<ChunkId, std::uint64_t>;

    Changes collect_changes();
    /// Says whether anything moved or came.
    bool update_block(const View& view, ChunkId chunk, std::uint64_t forced);
    /// Replaces an entry's occupant.
    void put(Slot slot, Entry& entry, std::optional<Occupant> occupant);
    void rebuild();
    Tree tree_of(std::vector<Slot> slots) const;
    /// Null where there is no occupant.
    const Entry* entry_at(Slot slot) const;

    const OccupantKind* kind_;
    Watch table_;
    std::vector<Watch> watches_;
    /// A row may be written through a reference that was taken before the last update, and so with no new stamp.
    Changes last_changes_;
    std::map<ChunkId, Block> blocks_;
    std::size_t solids_ = 0;
    std::set<Slot> moving_solids_;
    Tree large_;
    Tree small_;
    /// How many boxes have gone into small trees since the large one was built.
    std::size_t debt_ = 0;
};

}  // namespace retick::space
