#include "sim/systems/hex/selection.hpp"

namespace retick::hex {

Selection::Selection(const Rules& rules, const Value& arguments) : size_(rules.size) {
    if (arguments.has("type")) type_ = rules.type_of(arguments["type"]);
    if (arguments.has("layer")) layer_ = layer_of(arguments["layer"]);
    if (arguments.has("at")) centre_ = rules.position_of(arguments["at"]);
    if (arguments.has("radius")) radius_ = rules.units(arguments["radius"].number());
}

std::vector<Parameter> Selection::parameters(const Rules& rules, bool needs_place) {
    const Parameter place = rules.position_parameter("only this cell, or the centre of a disc");
    return {rules.type_parameter("type", "only this type").optional(), layer_parameter("only this layer").optional(),
            needs_place ? place : place.optional(),
            rules.radius_parameter("radius", "of the disc about `at`").optional()};
}

bool Selection::covers(const Position& at) const {
    if (!centre_) return true;
    return radius_ ? is_closer(gap_between(*centre_, at, size_), *radius_ + 1) : at.cell == centre_->cell;
}

}  // namespace retick::hex
