#include "harness/run/random_commands.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/schedule/simulation.hpp"

namespace retick {
namespace {

using Kind = Parameter::Kind;
using Reach = RandomCommands::Reach;

constexpr int attempts_max = 8;
constexpr int names_in_use = 16;

/// The number for one choice among the several that make up a value.
Random part(Random random, std::string_view choice) {
    return random.with(static_cast<std::int64_t>(name_key(choice)));
}

template <class Items>
const auto& one_of(const Items& items, Random random) {
    return items[random.below(items.size())];
}

/// Whole where it must be. Otherwise it has two decimal places, or as many more as a narrow range needs.
Decimal number_between(Decimal low, Decimal high, bool whole, Random random) {
    constexpr int steps_min = 100;
    const Int128 span = (high - low).billionths();
    Int128 step = whole ? Decimal::unit : Decimal::unit / steps_min;
    while (!whole && step > 1 && span / step < steps_min) step /= 10;
    return low + Decimal::from_billionths(step * (random.bits() % (span / step + 1)));
}

Decimal number(const Parameter& parameter, Random random, Reach reach) {
    const bool whole = parameter.kind == Kind::integer;
    if (reach == Reach::usual) {
        return number_between(std::clamp(parameter.usual_min, parameter.min, parameter.max),
                              std::clamp(parameter.usual_max, parameter.min, parameter.max), whole, random);
    }
    const Decimal any = number_between(parameter.min, parameter.max, whole, random);
    return one_of(std::array{parameter.min, parameter.max, any}, part(random, "end"));
}

/// The voxel of a cell that is not the default, in a random grid. For a 2D grid it keeps the height of `anywhere`.
Int3 occupied_voxel(const State& state, Int3 anywhere, Random random) {
    for (int attempt = 0; attempt < attempts_max * attempts_max; ++attempt) {
        const Random dice = random.with(attempt);
        const Field& field = state[dice.below(state.size())];
        const Layout& layout = field.layout();
        const std::vector<ChunkId> chunks = layout.is_grid() ? field.stored_chunks() : std::vector<ChunkId>();
        if (chunks.empty()) continue;
        // From among all chunks, so that how they are stored has no say.
        const ChunkId from = part(dice, "chunk").below(layout.chunk_limit());
        const auto is_set = [](std::byte value) { return value != std::byte{0}; };
        const std::size_t skipped = std::ranges::lower_bound(chunks, from) - chunks.begin();
        for (std::size_t index = 0; index < chunks.size(); ++index) {
            const ChunkId chunk = chunks[(skipped + index) % chunks.size()];
            const std::span<const std::byte> bytes = field.bytes(chunk);
            auto found = std::find_if(bytes.begin() + part(dice, "cell").below(std::ssize(bytes)), bytes.end(), is_set);
            if (found == bytes.end()) found = std::ranges::find_if(bytes, is_set);
            if (found == bytes.end()) continue;
            const auto record = static_cast<std::uint32_t>((found - bytes.begin()) / field.record_bytes());
            const Place place = layout.place_of({chunk, record});
            const auto voxel = [&](std::size_t axis) { return static_cast<int>(place[axis]) * layout.cell_size(); };
            return {voxel(0), voxel(1), layout.kind() == FieldKind::grid3 ? voxel(2) : anywhere.z};
        }
    }
    return anywhere;
}

/// Calls `pick(int limit, Random)` for each axis.
template <class Pick>
Int3 for_each_axis(Int3 limits, Random random, Pick pick) {
    return {pick(limits.x, random.with(0)), pick(limits.y, random.with(1)), pick(limits.z, random.with(2))};
}

}  // namespace

Vocabulary vocabulary_of(Simulation& simulation) {
    Vocabulary vocabulary{
        .check_command = [&simulation](const Value& command) { return simulation.check_command(command); },
        .bounds = simulation.view().world().bounds(),
        .state = &simulation.state()};
    for (const SystemEntry& entry : simulation.systems()) {
        for (const Command& command : entry.commands) vocabulary.commands.push_back({command.name, command.parameters});
        for (const Probe& probe : entry.probes) vocabulary.probes.push_back({probe.name, probe.parameters});
    }
    return vocabulary;
}

std::optional<Value> RandomCommands::draw(Random random) const {
    for (int attempt = 0; attempt < attempts_max && !verbs().empty(); ++attempt) {
        const Random dice = random.with(attempt);
        if (std::optional<Value> command = draw(one_of(verbs(), dice), dice)) return command;
    }
    return std::nullopt;
}

std::optional<Value> RandomCommands::draw(const Signature& verb, Random random, Reach reach) const {
    const Value drawn = arguments(verb.name, verb.parameters, random, reach);
    for (int attempt = 0; attempt < attempts_max; ++attempt) {
        Value table = attempt == 0 ? drawn : plainer(verb, drawn, part(random, "plainer").with(attempt));
        table.set("do", verb.name);
        try {
            return vocabulary_.check_command(table);
        } catch (const InputError&) {
            if (reach == Reach::wild) break;
        }
    }
    return std::nullopt;
}

Value RandomCommands::plainer(const Signature& verb, const Value& drawn, Random random) const {
    std::vector<Box> boxes;
    for (const Value& command : examples_) {
        const auto known = std::ranges::find(verbs(), command["do"].text(), &Signature::name);
        if (known == verbs().end()) continue;
        for (const Parameter& parameter : known->parameters) {
            if (parameter.kind == Kind::box && command.has(parameter.name))
                boxes.push_back(command[parameter.name].box());
        }
    }
    Value table = Value::table();
    for (const Parameter& parameter : verb.parameters) {
        const Random dice = part(random, parameter.name);
        const bool is_kept = parameter.required || parameter.kind == Kind::choice || dice.below(2) == 0;
        if (!drawn.has(parameter.name) || !is_kept) continue;
        table.set(parameter.name, drawn[parameter.name]);
        if (parameter.kind != Kind::box || boxes.empty()) continue;
        const Box& lent = one_of(boxes, part(dice, "lent"));
        const Int3 at =
            lent.low + for_each_axis(lent.size(), dice, [](int size, Random own) { return own.between(0, size - 1); });
        table.set(parameter.name, Box{at, at}.grown(1).clipped(vocabulary_.bounds));
    }
    return table;
}

Value RandomCommands::arguments(std::string_view verb, std::span<const Parameter> parameters, Random random,
                                Reach reach) const {
    int forms = 1;
    for (const Parameter& parameter : parameters) forms = std::max(forms, parameter.form);
    const int form = part(random, "form").between(1, forms);
    // Of very many optional keys, few go together.
    const auto is_always_optional = [](const Parameter& parameter) {
        return !parameter.required && parameter.form == 0;
    };
    const int thirds_left_out = std::ranges::count_if(parameters, is_always_optional) >= 12 ? 2 : 1;
    Value table = Value::table();
    for (const Parameter& parameter : parameters) {
        const Random dice = part(random, parameter.name);
        const bool left_out = !parameter.required && part(dice, "left out").below(3) < thirds_left_out;
        if (left_out || (parameter.form != 0 && parameter.form != form)) continue;
        table.set(parameter.name, value(verb, parameter, dice, reach));
    }
    return table;
}

Value RandomCommands::value(std::string_view verb, const Parameter& parameter, Random random, Reach reach) const {
    switch (parameter.kind) {
        case Kind::flag: return random.below(2) == 0;
        case Kind::integer:
        case Kind::number: return number(parameter, random, reach);
        case Kind::numbers: {
            Value list = Value::list();
            for (int index = 0; index < parameter.count; ++index) {
                list.append(number(parameter, random.with(index), reach));
            }
            return list;
        }
        case Kind::point: return point(random, reach);
        case Kind::column: {
            const Int3 at = point(random, reach);
            return Value::list({at.x, at.y});
        }
        case Kind::box: return box(random, reach);
        case Kind::choice: return parameter.choices.empty() ? Value() : Value(one_of(parameter.choices, random));
        case Kind::colour: return fmt::format("#{:06x}", random.below(1 << 24));
        case Kind::text: {
            // Few names, so that one command can find what another has named.
            const Value lent = part(random, "lent").below(3) == 0 ? example(verb, parameter, random) : Value();
            return lent.is_none() ? Value(fmt::format("n{}", random.below(names_in_use))) : lent;
        }
        case Kind::file:
        case Kind::any: break;
    }
    return example(verb, parameter, random);
}

Value RandomCommands::example(std::string_view verb, const Parameter& parameter, Random random) const {
    std::vector<const Value*> values;
    for (const Value& command : examples_) {
        const Value& given = command[parameter.name];
        const bool fits = parameter.kind == Kind::text ? given.type() == Value::Type::text
                                                       : !given.is_none() && command["do"].text() == verb;
        if (fits) values.push_back(&given);
    }
    return values.empty() ? Value() : *one_of(values, random);
}

Int3 RandomCommands::point(Random random, Reach reach) const {
    const Box world = vocabulary_.bounds;
    const Int3 anywhere = for_each_axis(world.high, random, [&](int last, Random dice) {
        const int any = dice.between(0, last);
        return reach == Reach::wild ? one_of(std::array{0, last, any}, part(dice, "edge")) : any;
    });
    const int aim = part(random, "aim").below(4);
    if (reach == Reach::wild || aim == 0 || vocabulary_.state == nullptr) return anywhere;
    Int3 at = occupied_voxel(*vocabulary_.state, anywhere, part(random, "occupied"));
    if (aim == 1) {
        at = at + for_each_axis({3, 3, 6}, part(random, "near"),
                                [](int far, Random dice) { return dice.between(-far, far); });
    }
    return lowest(highest(at, world.low), world.high);
}

Box RandomCommands::box(Random random, Reach reach) const {
    const Int3 inside = point(random, reach);
    if (reach == Reach::wild) return Box::between(inside, point(part(random, "corner"), reach));
    const int far = one_of(std::array{1, 2, 4, 4, 8, 16}, part(random, "size"));
    const auto margins = [&](std::string_view side) {
        return for_each_axis({far, far, far}, part(random, side),
                             [](int most, Random dice) { return dice.between(0, most); });
    };
    return Box{inside - margins("low"), inside + margins("high")}.clipped(vocabulary_.bounds);
}

}  // namespace retick
