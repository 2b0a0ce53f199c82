#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/game/library/packing.hpp"
#include "harness/replay/records.hpp"

namespace retick::game {

/// Where the structs of a part are just now.
struct Elements {
    std::byte* first = nullptr;
    std::size_t count = 0;
};

/// A struct, an array or a save of the game's.
struct Part {
    /// That of its field.
    std::string name;
    FieldKind kind = FieldKind::array;
    Packing packing{1};
    std::function<Elements()> locate;
    /// Makes it this long, before its columns are written. Absent for an array that cannot be restored.
    std::function<void(std::size_t count)> resize;
    /// For a save, in place of `resize`. False when the game refuses the bytes.
    std::function<bool(ByteSpan bytes)> load;
    bool is_save = false;
};

/// The state that a game has named, where it lies in the game's memory. Throws InputError for what the game got wrong.
class NamedState {
public:
    /// The part stays where it is put.
    Part& add(Part part);
    /// Ends the declarations.
    void seal();

    const std::vector<FieldInfo>& fields() const { return fields_; }
    /// Why the parts cannot be written back; empty when they can. `is_declared` is the game's word that they are all.
    std::string cannot_restore(bool is_declared) const;

    /// Says that the game's code has run, so its arrays may have moved and its saves are out of date.
    void forget() { is_located_ = false; }
    /// Copies nothing where structs have no gaps.
    TickDigest digest();
    /// Brings a copy of the state up to date, and returns its hash tree. It is the same copy each time.
    const StateHash& copy();
    State& copied_state() { return copy_.value(); }

    /// Writes a state of the same fields into the game's memory.
    void restore(const State& state);
    /// Flips the lowest bit of an element's first column. False when there is no such element, or it is a mere copy.
    bool plant_fault(std::size_t field, std::size_t element);

private:
    void locate_all();
    /// Calls `visit(ChunkId, ByteSpan)` for each chunk of a field, and returns how many there are.
    template <class Visit>
    ChunkId for_each_chunk(std::size_t field, Visit visit);

    /// In the order of their declaration, which is that of restoring.
    std::deque<Part> parts_;
    // In the order of the fields.
    std::vector<FieldInfo> fields_;
    std::vector<Part*> part_of_field_;
    std::vector<Elements> elements_;
    /// How many chunks the copy has.
    std::vector<ChunkId> copied_chunks_;

    bool is_located_ = false;
    Bytes packed_;
    std::optional<LooseHash> loose_hash_;
    std::optional<State> copy_;
    std::optional<StateHash> copy_hash_;
};

}  // namespace retick::game
