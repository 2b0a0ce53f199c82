#include "sim/systems/compounds/commands.hpp"

#include <fmt/core.h>

#include "sim/systems/compounds/exchange.hpp"
#include "sim/systems/compounds/metabolism.hpp"

namespace retick::compounds {
namespace {

/// A disc of the pond, or all of it.
class Area {
public:
    Area(const Value& arguments, const Rules& rules) : rules_(&rules), is_all_(!arguments.has("at")) {
        if (is_all_) return;
        const Vec3 centre = Vec3::centre_of(arguments["at"].point()) / rules.cell_size;
        centre_ = within_banks({centre.x, centre.y}, rules);
        radius_ = arguments["radius"].fixed() / rules.cell_size;
    }

    bool holds(Spot spot) const {
        return is_all_ || squared_distance(spot, centre_) <= Fine{radius_.raw} * radius_.raw;
    }

    /// Calls `visit(x, y)` for the cell at its middle, and each whose centre it holds.
    template <class Visit>
    void for_each_cell(Visit&& visit) const {
        Box::of_size({rules_->width, rules_->height, 1}).for_each([&](Int3 cell) {
            const Vec3 centre = Vec3::centre_of(cell);
            const bool is_middle = cell.x == centre_.x.floor() && cell.y == centre_.y.floor();
            if (is_middle || holds({centre.x, centre.y})) visit(cell.x, cell.y);
        });
    }

    Spot random_spot(Random random) const {
        const Fixed first = random.with(0).share();
        const Fixed second = random.with(1).share();
        if (is_all_) return {first * rules_->width, second * rules_->height};
        const Fixed distance = radius_ * sqrt(first);
        return within_banks({centre_.x + cos(second) * distance, centre_.y + sin(second) * distance}, *rules_);
    }

private:
    const Rules* rules_;
    bool is_all_;
    Spot centre_;
    Fixed radius_;
};

std::vector<Parameter> with_area(std::vector<Parameter> parameters) {
    parameters.push_back(Parameter::column("at", "the middle of a disc; without it, the whole pond").optional());
    parameters.push_back(Parameter::number("radius", 0, 4096, "voxels", "of the disc").otherwise(8).usually(4, 32));
    return parameters;
}

/// Books the elements of `copies` times some amounts. It declines, and books nothing, if the pond cannot hold them.
bool try_to_book(Tick& tick, const Rules& rules, const Amounts& amounts, std::int64_t copies) {
    if (const Element* full = overflowing(tick, rules, amounts, copies)) {
        tick.decline(fmt::format("the pond can hold {} atoms of {}; add less", atoms_max, full->name));
        return false;
    }
    book(tick, rules, amounts, copies);
    return true;
}

/// The cells of an area that have water. If none has, then all of them, and a warning: water may yet be poured.
std::vector<Int3> cells_to_stock(Tick& tick, const Area& area, const Waters& waters) {
    std::vector<Int3> all;
    std::vector<Int3> wet;
    area.for_each_cell([&](int x, int y) {
        all.push_back({x, y, 0});
        if (waters.water_in(x, y)) wet.push_back({x, y, 0});
    });
    if (wet.empty() && tick.number() > 0) tick.warn("there is no water there, so clouds are lost and microbes die");
    return wet.empty() ? all : wet;
}

void release(Tick& tick, const Value& arguments, const Rules& rules) {
    const int compound = index_of(arguments["compound"], rules.compound_names, "compound");
    const std::vector<Int3> cells = cells_to_stock(tick, Area(arguments, rules), Waters(tick, rules));
    Amounts added{};
    added[compound] = fine(arguments["amount"].number());
    if (!try_to_book(tick, rules, added, std::ssize(cells))) return;
    const auto grid = tick.write(clouds);
    for (const Int3 at : cells) grid.set(at.x, at.y, grid.at(at.x, at.y, compound) + added[compound], compound);
}

/// A place in the water at a spot, or else in that of one of some cells; the spot itself if that cell has none.
Place wet_place(const Waters& waters, Spot wanted, const std::vector<Int3>& cells, Random random) {
    if (const std::optional<Place> place = waters.in_water({wanted, {}})) return *place;
    const Int3 cell = cells[random.with(0).below(cells.size())];
    const Spot spot{Fixed::whole(cell.x) + random.with(1).share(), Fixed::whole(cell.y) + random.with(2).share()};
    if (const std::optional<Place> place = waters.in_water({spot, {}})) return *place;
    return waters.water_in(cell.x, cell.y).value_or(Place{wanted, {}});
}

void drain(Tick& tick, const Value& arguments, const Rules& rules) {
    const int compound = index_of(arguments["compound"], rules.compound_names, "compound");
    const auto grid = tick.write(clouds);
    Amounts removed{};
    Area(arguments, rules).for_each_cell([&](int x, int y) {
        removed[compound] += grid.at(x, y, compound);
        grid.set(x, y, 0, compound);
    });
    if (removed[compound] == 0) {
        tick.decline(fmt::format("there is no cloud of {} there", rules.compound_names[compound]));
        return;
    }
    try_to_book(tick, rules, removed, -1);
}

void seed(Tick& tick, const Value& arguments, const Rules& rules) {
    const auto table = tick.write(microbes);
    const int count = arguments["count"].int32();
    if (std::ssize(table.ids()) + count > microbes_max) {
        tick.decline(fmt::format("the pond can hold {} microbes; seed fewer", microbes_max));
        return;
    }
    Microbe microbe;
    microbe.bag = Bag::fresh(rules.compound_count());
    microbe.bodies = one;
    microbe.species = index_of(arguments["species"], rules.species_names, "species");
    const Species& species = species_of(microbe, rules);
    for (const auto [compound, units] : species.provisions) microbe.bag.amounts[compound] = units * one;
    if (!try_to_book(tick, rules, remains_of(microbe, rules).amounts, count)) return;

    const Area area(arguments, rules);
    const Waters waters(tick, rules);
    const std::vector<Int3> cells = cells_to_stock(tick, area, waters);
    for (int made = 0; made < count; ++made) {
        const Random random = tick.random("compounds.seed").with(table.last_id());
        put(microbe, wet_place(waters, area.random_spot(random.with(0)), cells, random.with(2)));
        begin_life(microbe, species, random.with(1));
        table.insert(microbe);
    }
}

void kill(Tick& tick, const Value& arguments, const Rules& rules) {
    const int species = arguments.has("species") ? index_of(arguments["species"], rules.species_names, "species") : -1;
    const Area area(arguments, rules);
    const auto table = tick.write(microbes);
    bool has_killed = false;
    for (const RowId id : table.ids()) {
        const Microbe& microbe = *table.find(id);
        if (!area.holds(microbe.at) || (species >= 0 && species != species_index(microbe, rules))) continue;
        tick.write(remains).insert(remains_of(microbe, rules));
        table.erase(id);
        has_killed = true;
    }
    if (!has_killed) tick.decline("there is no such microbe there");
}

}  // namespace

void declare_commands(Setup& setup, const Rules& rules) {
    const auto declare = [&](const std::string& name, const char* about, std::vector<Parameter> parameters,
                             auto apply) {
        setup.command({.name = "compounds." + name,
                       .about = about,
                       .parameters = with_area(std::move(parameters)),
                       .apply = [&rules, apply](Tick& tick, const Value& arguments) { apply(tick, arguments, rules); },
                       .check = {}});
    };
    Parameter matter = rules.compound_parameter();
    matter.choices.clear();
    for (int compound = 0; compound < rules.compound_count(); ++compound) {
        if (rules.compounds[compound].is_matter) matter.choices.push_back(rules.compound_names[compound]);
    }
    declare("release", "Adds to a compound's cloud",
            {matter, Parameter::number("amount", 0, 10'000, "", "the units added to each cell").usually(1, 50)},
            release);
    declare("drain", "Takes a compound's cloud out of the world", {matter}, drain);
    declare("seed", "Adds microbes at random places",
            {rules.species_parameter(),
             Parameter::integer("count", 1, microbes_max, "", "how many").otherwise(1).usually(1, 20)},
            seed);
    declare("kill", "Turns microbes into remains", {rules.species_parameter().optional()}, kill);
}

}  // namespace retick::compounds
