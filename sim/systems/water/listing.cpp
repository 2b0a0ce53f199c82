// Which of a basin's listed faces are stepped.

#include "sim/systems/water/basin.hpp"

namespace retick::water {
namespace {

/// Of the faces east or north of a column, the lowest that is open above a height, and that has `span` on one side
/// unless that is 0.
int face_at(const Basin& basin, int column, int axis, std::int32_t height, int span) {
    const Basin::Run& run = basin.annex(column).faces[axis];
    for (const ListedFace& face : std::span(basin.listed).subspan(run.first, run.count)) {
        if (face.lintel > height && (span == 0 || face.near == span || face.far == span)) return face.id;
    }
    return basin.is_covered(span) ? 0 : axis * basin.arrays.plane + column;
}

/// Finds the faces around a listed one.
[[gnu::flatten]] Face linked(const Basin& basin, const ListedFace& listed) {
    Face face{listed.id, listed.near, listed.far, listed.sill, listed.lintel};
    const int axis = listed.axis;
    const int along = basin.arrays.step(axis);
    const int aside = basin.arrays.step(1 - axis);
    face.in_line = {face_at(basin, listed.column - along, axis, face.sill, face.near),
                    face_at(basin, listed.column + along, axis, face.sill, face.far)};
    for (const int side : {0, 1}) {
        face.beside[side] = face_at(basin, listed.column + (2 * side - 1) * aside, axis, face.sill, 0);
        const int column = listed.column + (side - 1) * aside;
        face.across[side] = {face_at(basin, column, 1 - axis, face.sill, face.near),
                             face_at(basin, column + along, 1 - axis, face.sill, face.far)};
    }
    return face;
}

bool is_wall(const Basin& basin, int column) {
    return basin.arrays.bottom[column] == wall;
}

/// Whether a column's open span has a face with a covered one in a tile that is stepped.
bool is_mouth(const Basin& basin, int column) {
    const unsigned mouths = basin.annex(column).mouths;
    for (const int axis : {0, 1}) {
        for (const int way : {-1, 1}) {
            if ((mouths & Basin::Annex::side_bit(axis, way > 0)) != 0 &&
                !is_wall(basin, column + way * basin.arrays.step(axis)))
                return true;
        }
    }
    return false;
}

bool is_shut(const Basin& basin, const ListedFace& face) {
    if (basin.idle.empty()) return false;
    const int next = face.column + basin.arrays.step(face.axis);
    if (is_wall(basin, face.column) || is_wall(basin, next)) return true;
    return basin.is_in_planes(face.id) && !face.is_ledge && !is_mouth(basin, face.column) && !is_mouth(basin, next);
}

}  // namespace

void Basin::close_borders() const {
    for (const Tile& tile : tiles) {
        for (const int axis : {0, 1}) {
            const int first = tile.corner + (tile_side - 1) * arrays.step(axis);
            if (!is_wall(*this, first + arrays.step(axis))) continue;
            for (int along = 0; along < tile_side; ++along) {
                const int column = first + along * arrays.step(1 - axis);
                arrays.velocity[axis * arrays.plane + column] = 0;
                const Run run = annex(column).faces[axis];
                for (const ListedFace& face : std::span(listed).subspan(run.first, run.count))
                    arrays.velocity[face.id] = 0;
            }
        }
    }
}

[[gnu::flatten]] void Basin::shut_faces() {
    for (FaceTable* table : tables()) {
        for (FaceBlock& block : table->blocks) block.shut = 0;
        for (std::size_t index = 0; index < table->notes.size(); ++index) {
            if (is_shut(*this, listed[table->notes[index].listed]))
                table->blocks[index / FaceBlock::size].shut |= 1U << index % FaceBlock::size;
        }
    }
}

void Basin::wake_faces(std::int32_t film) {
    const auto is_wet = [bottom = arrays.bottom, held = arrays.held, film](const Sill& sill) {
        return std::max(bottom[sill.near] + held[sill.near], bottom[sill.far] + held[sill.far]) - sill.height >= film;
    };
    for (Tile& tile : tiles) {
        auto kept = std::ranges::find_if(tile.dry, is_wet);
        for (const Sill& sill : std::span(kept, tile.dry.end())) {
            if (is_wet(sill)) {
                const ListedFace& face = listed[sill.index];
                (is_in_planes(face.id) ? open : covered)
                    .add(linked(*this, face), sill.index, face.is_ledge, is_shut(*this, face));
            } else {
                *kept++ = sill;
            }
        }
        tile.dry.erase(kept, tile.dry.end());
    }
}

}  // namespace retick::water
