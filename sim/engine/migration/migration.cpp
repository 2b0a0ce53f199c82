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

}  // namespace retick
