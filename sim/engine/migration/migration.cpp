#include "sim/engine/migration/migration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/data/text.hpp"
#include "sim/engine/math/rounding.hpp"
#include "sim/engine/schedule/simulation.hpp"

namespace retick {

Migration::Migration(const State& stored, const Simulation& simulation) : simulation_(&simulation) {
    for (std::size_t index = 0; index < stored.size(); ++index) {
        fields_.emplace(stored[index].info().name, OldField(stored[index]));
    }
}

View Migration::view() const {
    return simulation_->view();
}

const Value& Migration::settings() const {
    return simulation_->config().settings[simulation_->systems()[system_].info.name];
}

OldField Migration::field(std::string_view name) const {
    if (const auto found = fields_.find(name); found != fields_.end()) return found->second;
    std::vector<std::string> known;
    for (const auto& entry : fields_) known.push_back(entry.first);
    throw InputError(fmt::format("the stored state has no field {}; {}", toml_string(name), suggestion(name, known)));
}

OldField& Migration::edit(std::string_view name) {
    return fields_.at(field(name).name());
}

void Migration::rename_field(std::string_view from, const std::string& to) {
    copy_field(from, to);
    drop_field(from);
}

void Migration::copy_field(std::string_view from, const std::string& to) {
    OldField copy = field(from);
    copy.rename(to);
    if (!fields_.emplace(to, std::move(copy)).second) {
        throw InputError(fmt::format("the stored state has a field {} already", to));
    }
}

void Migration::drop_field(std::string_view name) {
    take(name);
}

OldField Migration::take(std::string_view name) {
    OldField taken = field(name);
    fields_.erase(taken.name());
    return taken;
}

void Migration::rename_column(std::string_view field, std::string_view from, const std::string& to) {
    edit(field).rename_column(from, to);
}

void Migration::drop_column(std::string_view field, std::string_view column) {
    edit(field).drop_column(column);
}

void Migration::rescale(std::string_view field, std::string_view column, std::int64_t numerator,
                        std::int64_t denominator) {
    RETICK_ASSERT(denominator != 0, fmt::format("{} is rescaled by a division by zero", field));
    const OldField before = this->field(field);
    OldField others = before;
    others.drop_column(column);
    for (const OldField::Source& part : before.columns()) {
        if (others.has(part.name)) continue;
        derive(field, part.name, [name = part.name, numerator, denominator](const OldRecord& record) {
            const auto scaled = divide_rounded<Int128>(Int128{record[name]} * numerator, denominator);
            const auto narrow = static_cast<std::int64_t>(scaled);
            if (narrow != scaled) throw InputError(fmt::format("its column {} overflows when it is rescaled", name));
            return narrow;
        });
    }
}

void Migration::derive(std::string_view field, const std::string& column, OldField::Formula formula) {
    edit(field).derive(column, std::move(formula));
}

void Migration::then(std::function<void(Tick&)> write) {
    writes_.emplace_back(system_, std::move(write));
}

RowId Migration::new_id(std::string_view table, RowId old_id) const {
    const auto ids = new_ids_.find(table);
    if (ids == new_ids_.end()) return old_id;
    const auto found = ids->second.find(old_id);
    return found != ids->second.end() ? found->second : old_id;
}

void Migrations::state(int from_version, std::function<void(Migration&)> apply) {
    const auto after = std::ranges::upper_bound(steps_, from_version, {}, &Step::from_version);
    steps_.insert(after, {from_version, std::move(apply)});
}

void Migrations::reference(const FieldName& field, std::string column, const FieldName& table) {
    references_.push_back({std::string(field.name), std::move(column), std::string(table.name)});
}

void Migrations::rename_setting(std::string from, std::string to, Convert convert) {
    RETICK_ASSERT(from != to, "the setting " + from + " needs a new name");
    keys_.push_back({.path = std::move(from), .new_name = std::move(to), .convert = std::move(convert)});
}

void Migrations::retire_setting(std::string name, std::string reason) {
    keys_.push_back({.path = std::move(name), .reason = std::move(reason)});
}

void Migrations::rename_data(std::string path, std::string to, Convert convert) {
    RETICK_ASSERT(!("." + path).ends_with("." + to), "the data key " + path + " needs a new name");
    keys_.push_back(
        {.is_data = true, .path = std::move(path), .new_name = std::move(to), .convert = std::move(convert)});
}

void Migrations::retire_data(std::string path, std::string reason) {
    keys_.push_back({.is_data = true, .path = std::move(path), .reason = std::move(reason)});
}

}  // namespace retick
