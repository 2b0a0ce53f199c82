#include "sim/systems/water/ponds.hpp"

#include <algorithm>
#include <memory>

#include "sim/space/flood_fill.hpp"
#include "sim/systems/water/column.hpp"

namespace retick::water {
namespace {

/// Water that crosses a column in fewer ticks than this is a stream, whose losses are its own.
constexpr std::int64_t creeping_ticks = 16;

/// A span of a pond.
struct Member {
    /// Its column and layer.
    Int3 place;
    Span span;
    std::int32_t held = 0;
    std::int32_t drawn = 0;
    /// The room that things take up in it.
    std::int32_t taken = 0;

    /// A flooded cave has no surface of its own.
    bool is_full() const { return held + taken >= span.capacity(); }
    std::int32_t surface() const { return span.pool(held + taken).surface; }
    /// What it can still give by sinking.
    std::int32_t spare() const { return is_full() ? 0 : held - drawn; }
};

/// The spans that hold water, from which ponds are taken one by one.
class Waters {
public:
    explicit Waters(const View& view) : flows_{view.read(flow_x), view.read(flow_y)}, layout_(flows_[0].layout()) {
        const auto volumes = view.read(volume);
        const auto floors = view.read(floor);
        const auto ceilings = view.read(ceiling);
        const std::vector<ChunkId> chunks = volumes.field().stored_chunks();
        sheets_.resize(chunks.empty() ? 0 : chunks.back() + 1);
        for (const ChunkId chunk : chunks) {
            sheets_[chunk] =
                std::make_unique<Sheet>(Sheet{volumes.tile(chunk).data(), floors.tile(chunk).data(),
                                              ceilings.tile(chunk).data(), view.read(displaced).tile(chunk).data()});
            span_limit_ += tile_cells;
        }
    }

    /// No pond has more spans than this.
    std::size_t span_limit() const { return span_limit_; }

    void note(const Draw& draw) {
        sheet_of(draw.place).drawn[Layout::index_in_tile(draw.place.x, draw.place.y)] = draw.amount;
    }

    /// Lists the pond of a wet span, or nothing if that was listed before.
    void take_pond(Int3 place, std::vector<Member>& pond) {
        pond.clear();
        Sheet& sheet = sheet_of(place);
        if (std::exchange(sheet.is_taken[Layout::index_in_tile(place.x, place.y)], true)) return;
        pond.push_back(sheet.member_at(place));
        space::flood_fill(pond, [&](const Member& from) {
            const Sheet& home = sheet_of(from.place);
            take_neighbours<1, 0>(from, home, pond);
            take_neighbours<-1, 0>(from, home, pond);
            take_neighbours<0, 1>(from, home, pond);
            take_neighbours<0, -1>(from, home, pond);
            return true;
        });
    }

private:
    /// One layer of a tile.
    struct Sheet {
        const std::int32_t* held;
        const std::int16_t* floors;
        const std::int16_t* ceilings;
        const std::int32_t* taken;
        std::array<std::int32_t, tile_cells> drawn{};
        std::array<bool, tile_cells> is_taken{};

        Member member_at(Int3 place) const {
            const int cell = Layout::index_in_tile(place.x, place.y);
            return {place, {floors[cell], ceilings[cell]}, held[cell], drawn[cell], taken[cell]};
        }
    };

    Sheet& sheet_of(Int3 place) { return *sheets_[layout_.tile_of(place.x, place.y, place.z)]; }

    template <int East, int North>
    void take_neighbours(const Member& from, const Sheet& home, std::vector<Member>& pond) {
        Int3 place{from.place.x + East, from.place.y + North, 0};
        const int cell = Layout::index_in_tile(place.x, place.y);
        // Mostly the next column is in the same tile, has one span, and that is taken.
        const bool is_home =
            from.place.z == 0 && ((place.x ^ from.place.x) | (place.y ^ from.place.y)) / tile_side == 0;
        if (!layout_.contains(place) || (is_home && home.is_taken[cell] && home.ceilings[cell] == sky)) return;
        const ChunkId layer_tiles = layout_.tile_of(0, 0, 1);
        for (ChunkId chunk = layout_.tile_of(place.x, place.y); chunk < sheets_.size();
             chunk += layer_tiles, ++place.z) {
            Sheet* const sheet = sheets_[chunk].get();
            if (sheet == nullptr) continue;
            if (!sheet->is_taken[cell] && sheet->held[cell] > 0 && is_joined(from, sheet->member_at(place))) {
                sheet->is_taken[cell] = true;
                pond.push_back(sheet->member_at(place));
            }
            if (sheet->ceilings[cell] >= from.span.ceiling) return;
        }
    }

    bool is_joined(const Member& one, const Member& other) const {
        const std::int64_t depth =
            std::min(one.surface(), other.surface()) - std::max(one.span.bottom(), other.span.bottom());
        const Int3 face = lowest(one.place, other.place);
        const std::int64_t flow =
            flows_[one.place.x != other.place.x ? 0 : 1].at(face.x, face.y, one.place.z + other.place.z);
        return std::abs(flow) * creeping_ticks < depth;
    }

    std::array<Grid2<std::int32_t>::Reader, 2> flows_;
    /// The grids of spans number their chunks as those of faces do, and end sooner.
    Layout layout_;
    std::vector<std::unique_ptr<Sheet>> sheets_;
    std::size_t span_limit_ = 0;
};

/// Takes the same depth from each span, or all that it has. Returns what is left, which is less than a unit for each.
std::int64_t sink_evenly(std::vector<Member>& pond, std::int64_t owed) {
    while (owed > 0) {
        const std::int64_t depth =
            owed / std::ranges::count_if(pond, [](const Member& member) { return member.spare() > 0; });
        if (depth == 0) break;
        for (Member& member : pond) {
            const auto part = static_cast<std::int32_t>(std::min<std::int64_t>(member.spare(), depth));
            member.drawn += part;
            owed -= part;
        }
    }
    return owed;
}

/// Takes one unit from each of the highest spans. No slope grows steeper by that, so still water stays still.
void shave(std::vector<Member>& pond, std::int64_t count) {
    if (count == 0) return;
    std::vector<std::int32_t> surfaces;
    surfaces.reserve(pond.size());
    for (const Member& member : pond) {
        if (member.spare() > 0) surfaces.push_back(member.surface());
    }
    const auto last = surfaces.begin() + (count - 1);
    std::ranges::nth_element(surfaces, last, std::ranges::greater());  // hazard-ok: equal numbers are all alike
    std::int64_t ties = std::count(surfaces.begin(), last + 1, *last);
    for (Member& member : pond) {
        if (member.spare() <= 0 || member.surface() < *last) continue;
        if (member.surface() > *last || ties-- > 0) ++member.drawn;
    }
}

void spread(std::vector<Member>& pond) {
    std::int64_t owed = 0;
    std::int64_t open_water = 0;
    for (const Member& member : pond) {
        owed += member.drawn;
        open_water += member.is_full() ? 0 : member.held;
    }
    // With too little surface to sink, as in a sealed cave, each span pays for itself.
    if (open_water <= owed) return;
    for (Member& member : pond) member.drawn = 0;
    shave(pond, sink_evenly(pond, owed));
}

}  // namespace

std::vector<Parcel> spread_over_ponds(const View& view, std::span<const Draw> draws) {
    Waters waters(view);
    for (const Draw& draw : draws) waters.note(draw);
    std::vector<Parcel> parcels;
    std::vector<Member> pond;
    parcels.reserve(waters.span_limit());
    pond.reserve(waters.span_limit());
    for (const Draw& draw : draws) {
        waters.take_pond(draw.place, pond);
        if (pond.size() > 1) spread(pond);
        for (const Member& member : pond) {
            if (member.drawn > 0)
                parcels.push_back({{member.place.x, member.place.y, member.span.floor}, -member.drawn});
        }
    }
    return parcels;
}

}  // namespace retick::water
