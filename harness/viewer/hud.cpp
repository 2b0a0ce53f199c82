#include "harness/viewer/hud.hpp"

#include <algorithm>

#include "sim/engine/data/checker.hpp"
#include "sim/engine/schedule/viewer_parts.hpp"

namespace retick::viewer {

std::vector<Fact> read_hud(Simulation& simulation) {
    const auto* declared = simulation.view().find_shared<Declarations>();
    if (declared == nullptr) return {};
    const std::vector<Parameter> keys{Parameter::text("name", "the label"),
                                      Parameter::any("probe", "a table whose `of` names a probe")};
    std::vector<Fact> lines;
    std::vector<Decimal> sums;
    for (const Value& written : declared->hud_probes) {
        const Value entry = Checker().check(written, keys, "[[viewer.hud]]");
        const auto index = std::ranges::find(lines, entry["name"].text(), &Fact::name) - lines.begin();
        if (index == std::ssize(lines)) {
            lines.push_back({entry["name"].text(), ""});
            sums.emplace_back();
        }
        sums[index] = sums[index] + simulation.measure(simulation.check_probe(entry["probe"]));
        constexpr int hundredths = 100;
        lines[index].value = Decimal::ratio(sums[index].scaled(hundredths), hundredths).to_string();
    }
    for (const HudLine& line : declared->hud_lines) lines.push_back({line.name, line.text(simulation.view())});
    return lines;
}

}  // namespace retick::viewer
