#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/engine/schedule/setup.hpp"
#include "sim/space/requests.hpp"

namespace retick::space {

/// What the owner of some occupants does when another system asks. Each runs in the owner's turn, for a row that
/// exists, and each is optional.
struct Responses {
    /// Applies a push. A Blast comes here too, and so do water and wind before each step, as the impulses that they
    /// give.
    std::function<void(Tick&, RowId, const Impulse&)> push;
    /// Applies heat, from 0 to 1.
    std::function<void(Tick&, RowId, Fixed amount)> heat;
    /// Applies a soaking, from 0 to 1.
    std::function<void(Tick&, RowId, Fixed amount)> wet;
    /// True if the owner listens for Blast itself, so that none is turned into a push.
    bool hears_blasts = false;
    /// True if the owner asks Fluids for the forces of water and wind itself, so that they are not turned into pushes.
    bool feels_fluids = false;
    /// True if the owner sends the Load of its things on what they stand on itself.
    bool sends_loads = false;
    /// Takes away or chars what has burnt. Without it a thing burns and keeps its shape.
    std::function<void(Tick&, RowId, const Burn&)> burn;
};

/// How the rows of a table take part in the world.
template <class Row>
struct Publication {
    /// What one is called, in lower case: "log".
    std::string noun;
    /// A row as others see it; nothing while it is out of the world. It is asked again only when the row changes, so it
    /// reads nothing else but constants and `watches`.
    std::function<std::optional<Occupant>(const View&, RowId, const Row&)> describe;
    /// See Responses.
    Responses responses;
    /// Other fields that `describe` reads. A blob is taken to be kept under the rows' ids; a change to any other field
    /// has every row described again.
    std::vector<FieldName> watches;
    /// True if any of them can be `is_player`, so that a search for players may leave the other kinds out.
    bool has_players = false;
    /// False if none of them is ever `is_solid`, so that things that collide need not keep track of them.
    bool can_be_solid = true;
};

/// A Publication, without the type of its rows.
struct OccupantKind {
    /// The table whose rows are the occupants.
    FieldName table;
    /// What one is called.
    std::string noun;
    /// See Publication. It gives nothing for a row that does not exist.
    std::function<std::optional<Occupant>(const View&, RowId)> describe;
    /// See Publication.
    std::vector<FieldName> watches;
    /// See Publication.
    bool has_players = false;
    /// See Publication.
    bool can_be_solid = true;
    /// Whether its owner answers an Impulse. `publish_kind` fills this in.
    bool takes_pushes = false;
    /// Likewise for a Burn.
    bool takes_burns = false;
};

/// Every kind that is published, in the order in which their systems run.
std::span<const OccupantKind> occupant_kinds(const View& view);

/// What `publish` does. Throws InputError when the table is published already.
void publish_kind(Setup& setup, OccupantKind kind, const Responses& responses);

/// Makes the rows of one of this system's tables occupants, which others then meet, find, pick and push.
template <class Rows>
void publish(Setup& setup, const Rows& table, Publication<decltype(Rows::Record::row)> publication) {
    auto describe = [table, of_row = std::move(publication.describe)](const View& view, RowId id) {
        const auto* row = view.read(table).find(id);
        return row != nullptr ? of_row(view, id, *row) : std::nullopt;
    };
    publish_kind(setup,
                 {table, std::move(publication.noun), std::move(describe), std::move(publication.watches),
                  publication.has_players, publication.can_be_solid},
                 publication.responses);
}

}  // namespace retick::space
