#include "sim/systems/compounds/testing/pond.hpp"

#include <fmt/core.h>

namespace retick::compounds {

std::string pond_config(int cells, std::string_view more) {
    return fmt::format("systems = ['compounds']\nworld.size = [{0}, {0}, 8]\n{1}", cells * 8, more);
}

std::vector<std::string> stocked_pond(int microbe_count) {
    return {release_command("water", 100),
            release_command("carbon_dioxide", 80),
            release_command("oxygen", 40),
            release_command("ammonia", 8),
            seed_command("alga", microbe_count * 65 / 100),
            seed_command("bacterium", microbe_count * 20 / 100),
            seed_command("grazer", microbe_count * 15 / 100)};
}

std::string release_command(std::string_view compound, double amount, std::string_view more) {
    return fmt::format("{{do = 'compounds.release', compound = '{}', amount = {}{}}}", compound, amount, more);
}

std::string seed_command(std::string_view species, int count, std::string_view more) {
    return fmt::format("{{do = 'compounds.seed', species = '{}', count = {}{}}}", species, count, more);
}

}  // namespace retick::compounds
