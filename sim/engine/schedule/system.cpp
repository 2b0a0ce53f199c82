#include "sim/engine/schedule/system.hpp"

namespace retick {

std::string_view name_of(Phase phase) {
    switch (phase) {
        case Phase::commands: return "commands";
        case Phase::terrain: return "terrain";
        case Phase::weather: return "weather";
        case Phase::fluids: return "fluids";
        case Phase::reactions: return "reactions";
        case Phase::structure: return "structure";
        case Phase::motion: return "motion";
        case Phase::life: return "life";
        case Phase::analysis: break;
    }
    return "analysis";
}

}  // namespace retick
