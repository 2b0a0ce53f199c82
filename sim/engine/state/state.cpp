#include "sim/engine/state/state.hpp"

#include <algorithm>
#include <atomic>  // hazard-ok: identities are no part of the state

namespace retick {
namespace {

using Entry = std::pair<std::uint64_t, Field*>;

std::uint64_t next_identity() {
    static std::atomic<std::uint64_t> last{0};  // hazard-ok: identities are no part of the state
    return ++last;
}

Field* find_key(const std::vector<Entry>& entries, std::uint64_t key) {
    if (entries.empty()) return nullptr;
    // Every read of a field comes here, with keys that are hashes. `lower_bound` would mispredict half its branches.
    const Entry* found = entries.data();
    for (std::size_t count = entries.size(); count > 1; count -= count / 2)
        found += count / 2 * static_cast<std::size_t>(found[count / 2].first <= key);
    return found->first == key ? found->second : nullptr;
}

}  // namespace

State::State() : identity_(next_identity()) {}

State::State(std::span<const FieldInfo> fields) : State() {
    for (const FieldInfo& info : fields) add(info);
}

Field& State::add(FieldInfo info) {
    const std::uint64_t key = name_key(info.name);
    if (find_key(by_key_, key) != nullptr) throw InputError("two fields are named " + info.name);
    const auto place = std::ranges::find_if(fields_, [&](const auto& field) { return field->info().name > info.name; });
    Field& field = **fields_.insert(place, std::make_unique<Field>(std::move(info)));
    by_key_.emplace(std::ranges::lower_bound(by_key_, key, {}, &Entry::first), key, &field);
    for (const auto& other : fields_) {
        if (!field.info().rows_of.empty() && field.info().rows_of == other->info().name) join_rows(*other, field);
        if (!other->info().rows_of.empty() && other->info().rows_of == field.info().name) join_rows(field, *other);
    }
    return field;
}

void State::join_rows(Field& table, Field& blobs) {
    if (table.layout().kind() != FieldKind::table || blobs.layout().kind() != FieldKind::blob ||
        table.layout().slots() != blobs.layout().slots()) {
        throw InputError(blobs.info().name + " cannot go with the rows of " + table.info().name);
    }
    blobs.table_ = &table;
    table.row_blobs_.push_back(&blobs);
}

std::vector<FieldInfo> State::infos() const {
    std::vector<FieldInfo> all;
    for (const auto& field : fields_) all.push_back(field->info());
    return all;
}

const Field* State::find(const FieldName& name) const {
    return find_key(by_key_, name.key);
}

Field* State::find(const FieldName& name) {
    return find_key(by_key_, name.key);
}

}  // namespace retick
