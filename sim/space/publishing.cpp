#include "sim/space/publishing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/space/coupling.hpp"
#include "sim/space/cover.hpp"
#include "sim/space/occupants.hpp"

namespace retick::space {
namespace {

struct PublishedKinds {
    std::vector<OccupantKind> all;
};

using Apply = std::function<void(Tick&, RowId, Fixed)>;

/// Applying a request changes the index, so those that it concerns are listed first.
std::vector<RowId> rows_addressed(const View& view, const OccupantKind& kind, OccupantId target, const Box& place) {
    std::vector<RowId> rows;
    if (target != OccupantId{}) {
        if (target.is_in(kind.table) && kind.describe(view, target.row)) rows.push_back(target.row);
    } else if (const Box inside = place.clipped(view.world().bounds()); !inside.empty()) {
        for (const Occupant* occupant : Occupants(view, kind.table).in(Aabb::of(inside)))
            rows.push_back(occupant->id.row);
    }
    return rows;
}

template <class Request>
void respond_to(Setup& setup, const OccupantKind& kind, const Apply& apply) {
    if (!apply) return;
    setup.on<Request>([kind, apply](Tick& tick, const Request& request) {
        for (const RowId row : rows_addressed(tick, kind, request.target, request.place))
            apply(tick, row, std::clamp(request.amount, Fixed{}, Fixed::whole(1)));
    });
}

void respond_to_pushes(Setup& setup, const OccupantKind& kind, const Responses& responses) {
    if (!responses.push) return;
    setup.on<Impulse>([kind, push = responses.push](Tick& tick, const Impulse& impulse) {
        for (const RowId row : rows_addressed(tick, kind, impulse.target, {})) push(tick, row, impulse);
    });
    if (responses.hears_blasts) return;
    setup.on<Blast>([table = kind.table, push = responses.push](Tick& tick, const Blast& blast) {
        std::vector<Impulse> impulses;
        const bool has_terrain = tick.find_shared<Materials>() != nullptr;
        const Occupants solids(tick, [](const OccupantKind& other) { return other.can_be_solid; });
        for (const Occupant* occupant : Occupants(tick, table).near(blast.at, blast.radius)) {
            Impulse impulse = blast.impulse_on(*occupant);
            // An immovable thing would be its own shield, and its owner may still want to know of the blow.
            const Shields shields{occupant->mass_g > 0 ? &solids : nullptr, occupant->mass_g};
            const Fixed exposure =
                has_terrain ? exposure_to(Ground(tick), blast.at, occupant->bounds, {}, shields) : Fixed::whole(1);
            impulse.newton_seconds = impulse.newton_seconds * exposure;
            if (impulse.newton_seconds != Vec3{}) impulses.push_back(impulse);
        }
        for (const Impulse& impulse : impulses) push(tick, impulse.target.row, impulse);
    });
}

}  // namespace

std::span<const OccupantKind> occupant_kinds(const View& view) {
    const auto* kinds = view.find_shared<PublishedKinds>();
    return kinds != nullptr ? std::span(kinds->all) : std::span<const OccupantKind>();
}

void publish_kind(Setup& setup, OccupantKind kind, const Responses& responses) {
    std::vector<OccupantKind>& all = setup.registry<PublishedKinds>().all;
    for (const OccupantKind& other : all) {
        if (OccupantId::kind_of(other.table) != OccupantId::kind_of(kind.table)) continue;
        throw InputError(fmt::format("{} is published as occupants under the same number as {}; publish a table once",
                                     kind.table.name, other.table.name));
    }
    kind.takes_pushes = static_cast<bool>(responses.push);
    kind.takes_burns = static_cast<bool>(responses.burn);
    respond_to_pushes(setup, kind, responses);
    if (responses.burn) {
        setup.on<Burn>([kind, burn = responses.burn](Tick& tick, const Burn& request) {
            for (const RowId row : rows_addressed(tick, kind, request.target, {})) burn(tick, row, request);
        });
    }
    respond_to<Heat>(setup, kind, responses.heat);
    respond_to<Wet>(setup, kind, responses.wet);
    couple(setup, kind, responses);
    all.push_back(std::move(kind));
}

}  // namespace retick::space
