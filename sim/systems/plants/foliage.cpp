#include "sim/systems/plants/foliage.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

#include "sim/engine/math/one.hpp"
#include "sim/space/flood_fill.hpp"
#include "sim/space/voxels.hpp"
#include "sim/systems/plants/stand.hpp"

namespace retick::plants {
namespace {

// Days of the year.
constexpr int budding_ends = 8;
constexpr int turning_begins = 56;
constexpr int turning_ends = 64;
constexpr int falling_begins = 68;
constexpr int falling_ends = 82;

// Days of stress.
constexpr int browning_begins = 3;
constexpr int browning_ends = 12;
constexpr int shedding_begins = 8;
constexpr int shedding_ends = 22;

constexpr int share_steps = 32;
constexpr Palette withered{0x5e3f22, 0x7d5730, 0x9c7544};

Fixed in_steps(Fixed share) {
    return Fixed::ratio((share * share_steps).floor(), share_steps);
}

Random lot_of(Int3 leaf) {
    constexpr Random lots(0, "plants.leaf");
    return lots.at(leaf);
}

/// The place of a paint in any palette of a species; nothing for a leaf of a model.
std::optional<std::size_t> shade_of(const Species& species, std::uint32_t paint) {
    for (const Palette& palette : species.palettes) {
        const auto found = std::ranges::find(palette, paint & ~terrain::painted);
        if (found != palette.end()) return found - palette.begin();
    }
    return std::nullopt;
}

/// A place for a leaf.
struct Bud {
    Int3 at;
    /// The steps from the nearest wood.
    int depth = 0;
    std::uint64_t lot = 0;
};

/// The places of a tree that have a leaf or could have one, from the innermost out.
std::vector<Bud> buds_of(const View& view, std::uint32_t slot, const Tree& tree) {
    enum class Place : std::uint8_t { none, open, reached };
    const auto voxels = view.read(terrain::material);
    const Room room(view, reach_of(view, tree));
    space::VoxelMarks<Place> places;
    std::vector<Bud> reached;
    std::vector<std::pair<Int3, bool>> open;
    for_each_mark(view, slot, tree, [&](Int3 at, std::uint16_t mark) {
        const bool is_there = (mark & lost_bit) == 0;
        if ((mark & leaf_bit) == 0) {
            if (is_there) reached.push_back({at});
        } else if (is_there || (voxels.at(at) == air && room.is_clear(at, false))) {
            places[at] = Place::open;
            open.emplace_back(at, is_there);
        }
    });
    const auto wood = std::ssize(reached);
    space::flood_fill(reached, [&](const Bud& from) {
        for (const Int3 face : space::face_steps) {
            Place& place = places[from.at + face];
            if (place != Place::open) continue;
            place = Place::reached;
            reached.push_back({from.at + face, from.depth + 1, lot_of(from.at + face).bits()});
        }
        return true;
    });
    // A model may have leaves that hang in the air. They come again unless the tree has lost wood.
    const int last = reached.empty() ? 0 : reached.back().depth + 1;
    const bool is_whole_model = tree.height == 0 && tree.wood >= tree.full_wood;
    for (const auto& [at, is_there] : open) {
        if (places[at] == Place::open && (is_there || is_whole_model)) reached.push_back({at, last, lot_of(at).bits()});
    }
    reached.erase(reached.begin(), reached.begin() + wood);
    std::ranges::stable_sort(reached, {}, [](const Bud& bud) { return std::tie(bud.depth, bud.lot); });
    return reached;
}

}  // namespace

Foliage::Foliage(const Clock& clock, const Species& species, const Tree& tree)
    : browned(in_steps(ramp(tree.stress, browning_begins, browning_ends))),
      shed(in_steps(ramp(tree.stress, shedding_begins, shedding_ends))),
      has_seasons(species.is_deciduous && clock.media().air().is_simulated()) {
    const Fixed day = clock.day_of_year();
    const bool is_growing_season = day < Fixed::whole(turning_begins);
    is_budding = is_growing_season && browned.raw == 0;
    if (!has_seasons) return;
    turned = in_steps(tree.turned);
    resting = in_steps(is_growing_season ? one - ramp(day, 0, budding_ends) : ramp(day, falling_begins, falling_ends));
    if (!is_growing_season) shed = std::max(shed, resting);
}

std::uint32_t Foliage::key() const {
    std::uint32_t bits = is_budding ? 3 : 2;
    for (const Fixed share : {turned, browned, shed, resting})
        bits = bits * (share_steps + 1) + static_cast<std::uint32_t>((share * share_steps).floor());
    return bits;
}

std::uint32_t Foliage::paint(const Species& species, const Tree& tree, Int3 at, std::uint32_t own) const {
    if (!has_seasons) return own;
    const Random lot = lot_of(at);
    const std::optional<std::size_t> shade = shade_of(species, own);
    // A grown tree is made in its autumn colours, and a model in its summer ones.
    if (lot.with(0).chance(turned)) {
        return shade ? own : terrain::painted | species.palette(tree.palette)[lot.with(1).below(std::size_t{3})];
    }
    return shade && species.summer_palette ? terrain::painted | (*species.summer_palette)[*shade] : own;
}

Fixed turned_when_planted(const Clock& clock) {
    return clock.day_of_year() < Fixed::whole(turning_begins) ? Fixed{} : one;
}

Fixed turned_after(const Clock& clock, Fixed turned) {
    const Fixed day = clock.day_of_year();
    return day < Fixed::whole(turning_begins) ? Fixed{} : std::max(turned, ramp(day, turning_begins, turning_ends));
}

void dress(Tick& tick, RowId id, const Foliage& crown, int hours) {
    const auto rows = tick.write(trees);
    const Tree tree = *rows.find(id);
    const Species& species = *tick.shared<Flora>().find(tree.species);
    const std::vector<Bud> buds = buds_of(tick, rows.slot_of(id), tree);
    const auto all_but = [&](Fixed share) { return multiply_shift(std::ssize(buds), (one - share).raw, 16); };
    const std::int64_t kept = all_but(crown.shed);
    const std::int64_t healthy = all_but(crown.browned);
    const std::int64_t due = crown.is_budding ? all_but(crown.resting) : 0;
    std::int64_t allowance = divide_up<std::int64_t>(std::ssize(buds) * hours, budding_ends * hours_per_day);

    const auto members = tick.read(member);
    const auto colours = tick.read(terrain::colour);
    const auto paints = tick.write(leaf_paint);
    terrain::Edit edit{.cause = terrain::Cause::growth};
    Changes changes(tick);
    bool is_done = true;
    for (std::int64_t rank = 0; rank < std::ssize(buds); ++rank) {
        const Int3 at = buds[rank].at;
        const std::uint16_t mark = members.at(at);
        const bool was_there = (mark & lost_bit) == 0;
        if (!was_there && rank >= due) continue;
        if (!was_there && allowance-- <= 0) {
            is_done = false;
            continue;
        }
        const std::uint32_t remembered = paints.at(at);
        const std::uint32_t own = remembered != 0 ? remembered & ~remembered_bit : colours.at(at);
        const bool is_there = rank < kept;
        const std::uint32_t paint = rank < healthy
                                        ? crown.paint(species, tree, at, own)
                                        : terrain::painted | withered[lot_of(at).with(2).below(withered.size())];
        if (was_there && is_there && paint == colours.at(at)) continue;
        paints.set(at, own | remembered_bit);
        changes.mark(at, static_cast<std::uint16_t>(is_there ? mark & ~lost_bit : mark | lost_bit));
        terrain::append_voxel(edit.patches, at, is_there ? terrain::Voxel{species.foliage, paint} : terrain::Voxel{});
    }
    Tree& dressed = rows.edit(id);
    dressed.buds = static_cast<std::int32_t>(buds.size());
    // Leaves that the season keeps back are no loss of health.
    const bool awaits_spring = crown.resting.raw > 0 || (dressed.resting > 0 && !is_done);
    dressed.resting = awaits_spring && crown.browned.raw == 0 ? dressed.buds - dressed.leaves : 0;
    dressed.crown_key = is_done ? crown.key() : 0;
    changes.finish();
    tick.count("crowns_dressed", 1);
    if (!edit.patches.empty()) tick.send(std::move(edit));
}

std::optional<std::uint32_t> falling_leaves(const View& view, const Tree& tree) {
    const Species* species = view.shared<Flora>().find(tree.species);
    if (species == nullptr || tree.leaves <= 0) return std::nullopt;
    if (tree.stress > Fixed::whole(shedding_begins)) return withered[1];
    if (!species->is_deciduous) return std::nullopt;
    const bool is_autumn =
        space::Media(view).air().time_of_year() * days_per_year >= Fixed::whole(turning_begins) && tree.turned >= one;
    return is_autumn ? std::optional(species->palette(tree.palette)[1]) : std::nullopt;
}

}  // namespace retick::plants
