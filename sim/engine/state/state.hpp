#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/engine/state/field.hpp"

namespace retick {

/// All of a world's fields. It knows nothing of systems, so a replay's own descriptions are enough to make one.
class State {
public:
    State();
    explicit State(std::span<const FieldInfo> fields);

    /// Throws InputError when the name is taken. All fields are added before any is hashed or copied.
    Field& add(FieldInfo info);

    /// Fields are numbered in order of name.
    std::size_t size() const { return fields_.size(); }
    const Field& operator[](std::size_t index) const { return *fields_[index]; }
    Field& operator[](std::size_t index) { return *fields_[index]; }
    std::vector<FieldInfo> infos() const;

    const Field* find(const FieldName& name) const;
    Field* find(const FieldName& name);
    const Field* find(std::string_view name) const { return find(FieldName(name)); }
    Field* find(std::string_view name) { return find(FieldName(name)); }

    /// Differs between any two states of a process, so that a follower of changes notices when it is handed another.
    std::uint64_t identity() const { return identity_; }

private:
    static void join_rows(Field& table, Field& blobs);

    std::vector<std::unique_ptr<Field>> fields_;
    std::vector<std::pair<std::uint64_t, Field*>> by_key_;
    std::uint64_t identity_;
};

}  // namespace retick
