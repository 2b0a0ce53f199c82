#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "harness/replay/codec.hpp"
#include "sim/engine/state/state.hpp"

namespace retick {

/// The descriptions of fields as a list of tables.
Value fields_as_value(std::span<const FieldInfo> fields);
/// Throws InputError unless they are sound and in order of name.
std::vector<FieldInfo> fields_from_value(const Value& list);

/// A pack is closed once it has this many bytes.
inline constexpr std::size_t pack_bytes = std::size_t{1} << 20;

/// Appends a pack: chunks of one field, from the front of a sorted list. Returns how many it took.
std::size_t encode_pack(Encoder& out, const Field& field, std::span<const ChunkId> chunks);

/// Stores packs in their field. Throws InputError.
class PackLoader {
public:
    PackLoader(Field& field, Allowance& allowance) : field_(&field), allowance_(&allowance) {}

    /// Leaves out the chunks whose number in the pack is marked in `skipped`.
    void load(ByteSpan pack, const std::vector<bool>& skipped = {});

private:
    void pay_for_box(std::size_t box);

    Field* field_;
    Allowance* allowance_;
    std::vector<bool> paid_boxes_;
};

/// Empties a state and finds, for each stored field, the one of the same name and shape; null where there is none.
std::vector<Field*> prepare_to_load(State& state, std::span<const FieldInfo> stored);

/// A whole state with the descriptions of its fields, compressed: all that another process needs to rebuild it.
Bytes encode_state(const State& state);
/// Throws InputError.
State decode_state(ByteSpan bytes, Allowance allowance = {});

/// Gives `to` the values of `from`. Returns the names of the fields that `to` lacks or shapes otherwise.
std::vector<std::string> copy_state(const State& from, State& to);
/// A new state with the same fields and values.
std::shared_ptr<const State> clone_state(const State& from);

}  // namespace retick
