#include "sim/engine/migration/load.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/migration/fit.hpp"
#include "sim/engine/migration/migration.hpp"

namespace retick {
namespace {

Migrations declared_by(const SystemInfo& info, const SystemList& systems) {
    const auto type = std::ranges::find(systems, info.name, [](const SystemType& known) { return known.info.name; });
    return type != systems.end() ? migrations_of(*type) : Migrations();
}

int stored_version(const RulesVersions& versions, std::string_view system) {
    const auto found = versions.find(system);
    return found != versions.end() ? found->second : 0;
}

bool applies(const Migrations::Step& step, int version) {
    return version == 0 ? step.from_version == 0 : step.from_version >= version;
}

void make_empty(Field& field) {
    for (const ChunkId chunk : field.stored_chunks()) field.store(chunk, {});
}

/// Whether two lists of columns differ only in names that were changed in place. No hash sees such a change.
bool is_relabelled(const std::vector<Column>& stored, const std::vector<Column>& today) {
    return std::ranges::equal(stored, today, [&](Column old, const Column& column) {
        if (old.name != column.name && std::ranges::count(today, old.name, &Column::name) > 0) {
            if (std::ranges::count(stored, old.name, &Column::name) == 1) return false;
        }
        old.name = column.name;
        return old == column;
    });
}

/// Whether a stored field is today's, byte for byte, under the same rules.
bool is_todays(const Simulation& simulation, const FieldInfo& stored, const RulesVersions& versions) {
    const Field* field = simulation.state().find(stored.name);
    if (field == nullptr) return false;
    const FieldInfo& today = field->info();
    if (today.same_shape(stored)) return true;
    const auto owner =
        std::ranges::find(simulation.systems(), today.owner, [](const SystemEntry& entry) { return entry.info.name; });
    return owner->info.rules_version == stored_version(versions, today.owner) && today.layout == stored.layout &&
           today.rows_of == stored.rows_of && is_relabelled(stored.columns, today.columns);
}

}  // namespace

/// The stages of one load, in the order of its functions.
class StateLoader {
public:
    StateLoader(Simulation& simulation, const State& stored, const RulesVersions& versions)
        : simulation_(simulation), versions_(versions), migration_(stored, simulation) {}

    void run_steps(const SystemList& systems) {
        for (std::size_t system = 0; system < simulation_.systems().size(); ++system) {
            const SystemInfo& info = simulation_.systems()[system].info;
            const Migrations migrations = declared_by(info, systems);
            migration_.system_ = system;
            for (const Migrations::Step& step : migrations.steps()) {
                if (applies(step, stored_version(versions_, info.name))) blame(system, [&] { step.apply(migration_); });
            }
            references_.insert(references_.end(), migrations.references().begin(), migrations.references().end());
        }
    }

    void renumber_rows() {
        for (const auto& [name, old] : migration_.fields_) {
            const Field* today = simulation_.state().find(name);
            const auto is_table = [](const Layout& layout) { return layout.kind() == FieldKind::table; };
            if (today == nullptr || !is_table(today->layout()) || !is_table(old.layout())) continue;
            try {
                NewIds ids = make_room(old, today->layout());
                if (ids.empty()) continue;
                report_.notices.push_back(
                    fmt::format("{} has fewer slots than it had, so {} of its rows have new ids; {} is {}", name,
                                ids.size(), ids.begin()->first, ids.begin()->second));
                migration_.new_ids_.emplace(name, std::move(ids));
            } catch (const InputError& error) {
                unfit_.emplace(name, error.what());
            }
        }
        for (const Migrations::Reference& reference : references_) follow(reference);
    }

    /// Tables come first, as blobs that go with rows need them.
    void fill_fields() {
        for (const bool tables : {true, false}) {
            for (const auto& [name, old] : migration_.fields_) {
                if ((old.layout().kind() == FieldKind::table) == tables) fill(old);
            }
        }
    }

    LoadReport run_writes() {
        // By index, as a write may ask for another.
        for (std::size_t index = 0; index < migration_.writes_.size(); ++index) {  // NOLINT(modernize-loop-convert)
            const auto write = migration_.writes_[index];
            migration_.system_ = write.first;
            blame(write.first, [&] {
                for (const Notice& notice : simulation_.extra_turn(write.first, write.second)) {
                    report_.notices.push_back(notice.message);
                }
            });
        }
        return report_;
    }

private:
    void blame(std::size_t system, const std::function<void()>& work) const {
        try {
            work();
        } catch (const InputError& error) {
            const std::string_view name = simulation_.systems()[system].info.name;
            throw InputError(fmt::format("{} cannot migrate this state from its rules version {}: {}", name,
                                         stored_version(versions_, name), error.what()));
        }
    }

    void follow(const Migrations::Reference& reference) {
        if (!migration_.new_ids_.contains(reference.table) || !migration_.has(reference.field)) return;
        if (!migration_.field(reference.field).has(reference.column)) return;
        migration_.derive(reference.field, reference.column, [this, reference](const OldRecord& record) {
            const std::int64_t id = record[reference.column];
            return id > 0 && id < Layout::id_limit ? migration_.new_id(reference.table, static_cast<RowId>(id)) : id;
        });
    }

    void fill(const OldField& old) {
        const std::string& name = old.name();
        Field* today = simulation_.state().find(name);
        if (today == nullptr) {
            if (holds_values(old)) report_.losses.push_back({old.stored().info().owner, name});
            return;
        }
        const std::string& owner = today->info().owner;
        try {
            if (unfit_.contains(name)) throw InputError(unfit_.at(name));
            const auto ids = migration_.new_ids_.find(today->table() != nullptr ? today->info().rows_of : name);
            const NewIds new_ids = ids != migration_.new_ids_.end() ? ids->second : NewIds();
            for (const std::string& column : fit(relabelled(old, today->info()), *today, new_ids)) {
                report_.losses.push_back({owner, fmt::format("the column {} of {}", column, name)});
            }
        } catch (const InputError& error) {
            make_empty(*today);
            report_.losses.push_back({owner, fmt::format("{} ({})", name, error.what())});
        }
    }

    OldField relabelled(OldField old, const FieldInfo& today) const {
        const FieldInfo& stored = old.stored().info();
        if (stored.name == today.name && !stored.same_shape(today) && is_todays(simulation_, stored, versions_)) {
            old.relabel(today.columns);
        }
        return old;
    }

    Simulation& simulation_;
    const RulesVersions& versions_;
    Migration migration_;
    std::vector<Migrations::Reference> references_;
    /// Why a table cannot be loaded.
    std::map<std::string, std::string> unfit_;
    LoadReport report_;
};

bool loads_as_stored(const Simulation& simulation, const SystemList& systems, std::span<const FieldInfo> fields,
                     const RulesVersions& versions) {
    const auto has_steps = [&](const SystemEntry& entry) {
        const Migrations migrations = declared_by(entry.info, systems);
        const int version = stored_version(versions, entry.info.name);
        return std::ranges::any_of(migrations.steps(), [&](const auto& step) { return applies(step, version); });
    };
    return std::ranges::none_of(simulation.systems(), has_steps) &&
           std::ranges::all_of(fields, [&](const FieldInfo& stored) {
               const Field* field = simulation.state().find(stored.name);
               return field != nullptr && field->info().same_shape(stored);
           });
}

LoadReport load_state(Simulation& simulation, const SystemList& systems, const State& stored,
                      const RulesVersions& versions, std::int64_t tick) {
    for (std::size_t index = 0; index < simulation.state().size(); ++index) make_empty(simulation.state()[index]);
    simulation.set_tick(tick);
    simulation.drop_caches();
    StateLoader loader(simulation, stored, versions);
    loader.run_steps(systems);
    loader.renumber_rows();
    loader.fill_fields();
    return loader.run_writes();
}

}  // namespace retick
