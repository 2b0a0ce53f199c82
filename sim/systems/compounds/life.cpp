#include "sim/systems/compounds/life.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "sim/space/media.hpp"
#include "sim/systems/compounds/census.hpp"
#include "sim/systems/compounds/exchange.hpp"
#include "sim/systems/compounds/metabolism.hpp"

namespace retick::compounds {
namespace {

/// A microbe engulfs what is within a quarter of a cell.
constexpr Fine squared_reach = one / 16;
/// Remains with less than this in all dissolve at once.
constexpr Fine crumb = one / 4;
/// The most that a heading strays in a step, in turns.
constexpr Fixed wander = Fixed::ratio(1, 24);
/// The chance in a step that one which swims down the gradient of what it seeks takes a new heading.
constexpr Fixed tumble_chance = Fixed::ratio(1, 8);
/// The health that a step on dry land takes: all of it in 5 s.
constexpr Fine parching = one / 5 / steps_per_second;
constexpr int fine_to_fixed_bits = fine_bits - Fixed::fraction_bits;

/// The rows of a table, open for writing. One that is gone by the end of the step has a null row.
template <class Row>
struct Roll {
    void open(const typename Table<Row>::Writer& table) {
        ids = table.ids();
        rows.clear();
        for (const RowId id : ids) rows.push_back(&table.edit(id));
    }
    void close(const typename Table<Row>::Writer& table) {
        for (std::size_t slot = 0; slot < ids.size(); ++slot) {
            if (rows[slot] == nullptr) table.erase(ids[slot]);
        }
        for (const Row& row : added) table.insert(row);
        added.clear();
    }

    std::vector<RowId> ids;
    std::vector<Row*> rows;
    std::vector<Row> added;
    Census census;
};

/// What a microbe finds where it is.
struct Surroundings {
    Fine light = 0;
    bool is_wet = false;
};

/// Memory that is kept only to spare allocations.
struct Scratch {
    Clouds water;
    Roll<Microbe> living;
    Roll<Remains> dead;
    /// These two are by the slots of the living.
    std::vector<Surroundings> surroundings;
    std::vector<Amounts> ejected;
    std::vector<Census::Entry> entries;
};

struct Food {
    int slot = 0;
    bool is_alive = false;
    Spot at;
    Fine squared_distance = 0;
};

class Step {
public:
    Step(Tick& tick, const Rules& rules, const Waters& waters, const Habitat& habitat)
        : tick_(tick),
          rules_(rules),
          waters_(waters),
          habitat_(habitat),
          scratch_(tick.cache<Scratch>()),
          water_(scratch_.water),
          living_(scratch_.living),
          dead_(scratch_.dead),
          light_(Fine{std::clamp(light_of(tick, rules).raw, 0, Fixed::unit)} << fine_to_fixed_bits) {}

    void run() {
        water_.load(tick_, rules_);
        living_.open(tick_.write(microbes));
        dead_.open(tick_.write(remains));
        take_censuses();
        scratch_.surroundings.assign(living_.rows.size(), {light_, true});
        if (!rules_.is_dish) meet_water();

        for (std::size_t slot = 0; slot < living_.rows.size(); ++slot) {
            if (is_awake(slot)) absorb(*living_.rows[slot], rules_, water_);
        }
        metabolise_all();
        const Random random = tick_.random("compounds.life");
        for (int slot = 0; slot < std::ssize(living_.rows); ++slot) {
            if (living_.rows[slot] != nullptr) act(slot, random.with(living_.ids[slot]));
        }
        for (Remains*& left : dead_.rows) dissolve(left);
        if (!rules_.is_dish) book(tick_, rules_, water_.leave_dry_land(habitat_), -1);
        water_.react(light_, habitat_);
        water_.spread(tick_, habitat_);

        tick_.count("microbes", std::ssize(living_.rows));
        tick_.count("births", std::ssize(living_.added));
        tick_.count("sightings", sightings_);
        if (is_full_) tick_.warn(fmt::format("the pond holds {} microbes, so no more can divide", microbes_max));
        living_.close(tick_.write(microbes));
        dead_.close(tick_.write(remains));
        water_.store(tick_);
    }

private:
    Census::Entry entry_of(const Microbe& microbe) const {
        return {cell_of(microbe.at, rules_), species_index(microbe, rules_)};
    }

    bool is_awake(std::size_t slot) const {
        const Surroundings& around = scratch_.surroundings[slot];
        return around.is_wet && around.light >= species_of(*living_.rows[slot], rules_).sleeps_below;
    }

    /// The stranded dry out. The rest find the light of their own pool, and as much of the solvent as they need.
    void meet_water() {
        Amounts drawn{};
        for (std::size_t slot = 0; slot < living_.rows.size(); ++slot) {
            Microbe& microbe = *living_.rows[slot];
            const std::optional<Place> place = waters_.in_water(place_of(microbe));
            if (!place) {
                scratch_.surroundings[slot] = {};
                microbe.health -= parching;
                continue;
            }
            put(microbe, *place);
            scratch_.surroundings[slot].light = light_ * waters_.clearness_at(*place).raw / Fixed::unit;
            if (rules_.solvent >= 0) {
                Fine& held = water_.at(cell_of(microbe.at, rules_), rules_.solvent);
                drawn[rules_.solvent] += std::max<Fine>(rules_.solvent_units - held, 0);
                held = std::max(held, rules_.solvent_units);
            }
        }
        book(tick_, rules_, drawn, 1);
    }

    /// In cells a tick.
    Spot drift_at(Place place) const {
        if (!rules_.is_dish) return waters_.current_at(place);
        const int cell = cell_of(place.at, rules_);
        const auto carried = [](Fine flow) {
            return Fixed::from_raw(shift_rounded(flow / ticks_per_step, fine_to_fixed_bits));
        };
        return {carried(habitat_.east(cell)), carried(habitat_.north(cell))};
    }

    /// What does not swim lies still in a dish, and goes with the world's water.
    Spot idle_drift_at(Place place) const { return rules_.is_dish ? Spot{} : drift_at(place); }

    void take_censuses() {
        std::vector<Census::Entry>& entries = scratch_.entries;
        entries.clear();
        for (const Microbe* microbe : living_.rows) entries.push_back(entry_of(*microbe));
        living_.census.take(rules_, static_cast<int>(rules_.species.size()), entries);
        entries.clear();
        for (const Remains* left : dead_.rows) entries.push_back({cell_of(left->at, rules_), 0});
        dead_.census.take(rules_, 1, entries);
    }

    static std::vector<Ability> lit(const Species& species, Fine light) {
        std::vector<Ability> abilities = species.abilities;
        for (Ability& ability : abilities) {
            if (ability.process->needs_light) ability.capacity = times(ability.capacity, light);
        }
        return abilities;
    }

    void metabolise_all() {
        constexpr std::size_t microbes_per_task = 128;
        std::vector<std::vector<Ability>> abilities;
        for (const Species& species : rules_.species) abilities.push_back(lit(species, light_));
        scratch_.ejected.assign(living_.rows.size(), {});
        tick_.parallel_for(
            living_.rows.size(),
            [&](std::size_t slot) {
                Microbe& microbe = *living_.rows[slot];
                if (!is_awake(slot)) return;
                const Census::Entry entry = entry_of(microbe);
                const bool is_crowded = living_.census.count_near(entry) >= rules_.species[entry.kind].crowd;
                scratch_.ejected[slot] =
                    rules_.is_dish
                        ? metabolise(microbe, rules_, abilities[entry.kind], is_crowded)
                        : metabolise(microbe, rules_,
                                     lit(rules_.species[entry.kind], scratch_.surroundings[slot].light), is_crowded);
            },
            microbes_per_task);
        for (std::size_t slot = 0; slot < living_.rows.size(); ++slot) {
            water_.release(cell_of(living_.rows[slot]->at, rules_), scratch_.ejected[slot]);
        }
    }

    void act(int slot, Random random) {
        Microbe& microbe = *living_.rows[slot];
        if (microbe.health <= 0 || microbe.steps_left <= 0) {
            kill(slot);
            return;
        }
        if (!is_awake(slot)) {
            microbe.velocity = idle_drift_at(place_of(microbe));
            return;
        }
        const std::optional<Food> food = microbe.resting_steps > 0 ? std::nullopt : nearest_food(slot);
        if (!food) {
            roam(microbe, random.with(0));
        } else if (food->squared_distance > squared_reach) {
            microbe.heading = atan2((food->at.y - microbe.at.y).raw, (food->at.x - microbe.at.x).raw);
        } else {
            Amounts& meal = food->is_alive ? kill(food->slot).amounts : dead_.rows[food->slot]->amounts;
            water_.release(cell_of(microbe.at, rules_), digest(microbe, rules_, meal));
            tick_.count(food->is_alive ? "kills" : "scavengings", 1);
        }
        if (microbe.bodies >= 2 * one) try_to_divide(microbe, random.with(1));
        set_velocity(microbe);
    }

    Remains& kill(int slot) {
        const Microbe& microbe = *std::exchange(living_.rows[slot], nullptr);
        living_.census.adjust(entry_of(microbe), -1);
        return dead_.added.emplace_back(remains_of(microbe, rules_));
    }

    std::optional<Food> nearest_food(int own_slot) {
        const Microbe& microbe = *living_.rows[own_slot];
        const Species& species = species_of(microbe, rules_);
        const int cell = cell_of(microbe.at, rules_);
        std::optional<Food> nearest;
        const auto notice = [&](int slot, bool is_alive, Place place) {
            ++sightings_;
            const Fine distance = squared_distance(place.at, microbe.at);
            if ((!nearest || distance < nearest->squared_distance) && waters_.are_joined(place_of(microbe), place))
                nearest = Food{slot, is_alive, place.at, distance};
        };
        for (const int prey : species.prey) {
            if (living_.census.count_near({cell, prey}) <= rules_.species[prey].refuge) continue;
            living_.census.for_each_near({cell, prey}, [&](int slot) {
                if (slot != own_slot && living_.rows[slot] != nullptr)
                    notice(slot, true, place_of(*living_.rows[slot]));
            });
        }
        if (species.scavenges) {
            dead_.census.for_each_near({cell, 0}, [&](int slot) { notice(slot, false, place_of(*dead_.rows[slot])); });
        }
        return nearest;
    }

    void roam(Microbe& microbe, Random random) const {
        microbe.heading += random.with(0).between(-wander, wander);
        const Spot ahead{microbe.at.x + cos(microbe.heading) / 2, microbe.at.y + sin(microbe.heading) / 2};
        const int sought = species_of(microbe, rules_).seeks;
        const bool meets_bank =
            squared_distance(ahead, within_banks(ahead, rules_)) > 0 || !waters_.reached(place_of(microbe), ahead);
        const bool loses_scent =
            sought >= 0 && water_.at(cell_of(ahead, rules_), sought) < water_.at(cell_of(microbe.at, rules_), sought);
        if (meets_bank || (loses_scent && random.with(1).chance(tumble_chance))) {
            microbe.heading = random.with(2).share();
        }
    }

    void set_velocity(Microbe& microbe) const {
        const Fixed speed = species_of(microbe, rules_).speed;
        const Spot drift = drift_at(place_of(microbe));
        microbe.heading.raw &= Fixed::unit - 1;
        microbe.velocity = {cos(microbe.heading) * speed + drift.x, sin(microbe.heading) * speed + drift.y};
    }

    void try_to_divide(Microbe& microbe, Random random) {
        if (std::ssize(living_.rows) + std::ssize(living_.added) >= microbes_max) {
            is_full_ = true;
            return;
        }
        set_velocity(living_.added.emplace_back(divide(microbe, rules_, random)));
        living_.census.adjust(entry_of(microbe), 1);
    }

    void dissolve(Remains*& left) {
        const bool is_crumb = std::reduce(left->amounts.begin(), left->amounts.end()) < crumb;
        Amounts freed{};
        for (int compound = 0; compound < rules_.compound_count(); ++compound) {
            freed[compound] = times(left->amounts[compound], is_crumb ? one : rules_.dissolving);
            left->amounts[compound] -= freed[compound];
        }
        water_.release(cell_of(left->at, rules_), freed);
        if (!rules_.is_dish) {
            const Spot drift = drift_at(place_of(*left));
            put(*left, waters_.moved(place_of(*left), {drift.x * ticks_per_step, drift.y * ticks_per_step}));
        }
        if (is_crumb) left = nullptr;
    }

    Tick& tick_;
    const Rules& rules_;
    const Waters& waters_;
    const Habitat& habitat_;
    Scratch& scratch_;
    Clouds& water_;
    Roll<Microbe>& living_;
    Roll<Remains>& dead_;
    Fine light_;
    std::int64_t sightings_ = 0;
    bool is_full_ = false;
};

}  // namespace

Fixed light_of(const View& view, const Rules& rules) {
    const space::Media media(view);
    return media.air().is_simulated() ? media.air().sunlight() : rules.steady_light;
}

void swim(Tick& tick, const Rules& rules) {
    const auto table = tick.write(microbes);
    if (table.last_id() == 0) return;
    const Waters waters(tick, rules);
    table.for_each([&](RowId id, const Microbe& microbe) {
        put(table.edit(id), waters.moved(place_of(microbe), microbe.velocity));
    });
}

void live(Tick& tick, const Rules& rules, const Habitat& dish) {
    const Waters waters(tick, rules);
    if (rules.is_dish) {
        Step(tick, rules, waters, dish).run();
        return;
    }
    const Habitat habitat(waters, rules);
    Step(tick, rules, waters, habitat).run();
}

}  // namespace retick::compounds
