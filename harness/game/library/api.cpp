// The functions of <retick/game.h>. None lets an error of the library's own escape into the game.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <limits>
#include <new>
#include <system_error>

#include "harness/game/floats.hpp"
#include "harness/game/library/server.hpp"
#include "harness/io/ranges.hpp"
#include "sim/engine/data/text.hpp"

#pragma GCC visibility push(default)
#include "api/retick/game.h"
#pragma GCC visibility pop

// NOLINTBEGIN(readability-identifier-naming): the header names them
struct retick_part {
    retick_game* game = nullptr;
    retick::game::Part* part = nullptr;
};

struct retick_verb {
    retick_game* game = nullptr;
    std::size_t index = 0;
};

struct retick_game {
    retick::game::Game core;
    void* user = nullptr;
    std::unique_ptr<retick::game::Server> server;
    std::deque<retick_part> parts;
    std::deque<retick_verb> verbs;
    std::deque<std::string> texts;
    /// What `retick_write` adds to, during a save.
    retick::Bytes* saving = nullptr;
    bool has_begun = false;
    /// After a wrong declaration, nothing is hashed or recorded.
    bool is_broken = false;
    bool recording_failed = false;
    std::string error;
};
// NOLINTEND(readability-identifier-naming)

namespace retick::game {
namespace {

const char* or_empty(const char* text) {
    return text != nullptr ? text : "";
}

/// Runs `work`, and keeps the message of its failure. What the game's own callbacks throw flies on.
template <class Work>
bool attempt(retick_game& game, Work work) {
    try {
        work();
        return true;
    } catch (const InputError& error) {
        game.error = error.origin().file().empty() ? error.what() : error.origin().file() + ": " + error.what();
    } catch (const EnvironmentError& error) {
        game.error = error.what();
    } catch (const std::filesystem::filesystem_error& error) {
        game.error = error.what();
    } catch (const std::bad_alloc&) {
        game.error = "out of memory";
    }
    return false;
}

/// For work whose failure has no caller to hear of it. It ends the hashing, and is told once.
template <class Work>
void insist(retick_game* game, Work work) {
    if (game == nullptr) return;
    const std::string first_error = game->is_broken ? game->error : "";
    if (attempt(*game, work)) return;
    if (std::exchange(game->is_broken, true)) {
        game->error = first_error;
    } else if (game->server) {
        game->server->refuse(game->error);
    } else {
        std::fprintf(stderr, "retick-game: %s; nothing more is hashed or recorded\n", game->error.c_str());
    }
    game->recording_failed = game->recording_failed || game->core.wants_ticks();
    game->core.drop_recording();
    game->core.recent.limit_to(0);
}

/// As `insist`, but when the disk fails, only the recording ends.
template <class Work>
void insist_on_ticks(retick_game* game, Work work) {
    insist(game, [&] {
        try {
            work();
        } catch (const EnvironmentError& error) {
            game->error = error.what();
            game->recording_failed = true;
            game->core.drop_recording();
            std::fprintf(stderr, "retick-game: %s\n", error.what());
        }
    });
}

template <class Work>
void declare(retick_game* game, std::string_view function, Work work) {
    insist(game, [&] {
        if (game->core.is_sealed) {
            throw InputError(
                fmt::format("{} comes too late; call it before the first RETICK_BEGIN, retick_record or "
                            "retick_hash",
                            function));
        }
        work();
    });
}

/// Whether the declarations are sound, which this ends.
bool seal(retick_game* game) {
    insist(game, [&] { game->core.seal(); });
    return game != nullptr && !game->is_broken;
}

void require_callback(bool is_given, std::string_view function, std::string_view name) {
    if (!is_given) throw InputError(fmt::format("{} of {} was given a null pointer", function, name));
}

std::string full_name(const retick_game& game, const char* name, std::string_view what) {
    return game.core.description.name + "." + checked_game_name(or_empty(name), what);
}

/// `finish` fills in how the part is found and written.
template <class Finish>
retick_part* add_part(retick_game* game, std::string_view function, const char* name, std::size_t bytes,
                      Finish finish) {
    retick_part* handle = nullptr;
    declare(game, function, [&] {
        Part part{.name = full_name(*game, name, "a part of the state"), .packing = Packing(bytes)};
        finish(part);
        handle = &game->parts.emplace_back(retick_part{game, &game->core.state.add(std::move(part))});
    });
    return handle;
}

void stay_at(Part& part, void* data, std::size_t count) {
    part.locate = [=] { return Elements{static_cast<std::byte*>(data), count}; };
    part.resize = [](std::size_t /*count*/) {};
}

Column column_of(const char* name, retick_kind kind, std::size_t offset, std::size_t bytes) {
    // Too large a size or offset must not wrap round to one that fits.
    return {.name = std::string(or_empty(name)),
            .bytes = static_cast<std::uint8_t>(std::min<std::size_t>(bytes, UINT8_MAX)),
            .is_signed = kind == RETICK_INT,
            .offset = static_cast<std::uint32_t>(std::min<std::size_t>(offset, UINT32_MAX)),
            .is_float = kind == RETICK_FLOAT};
}

/// What the scenario gives a setting, or else the game's own value. `check` puts either in canonical form.
template <class Check>
Value setting_of(retick_game* game, const char* name, const Value& own, Check check) {
    Value chosen = own;
    declare(game, "a setting", [&] {
        const std::string key = checked_game_name(or_empty(name), "a setting");
        Value& settings = game->core.description.settings;
        const Value& given = settings.has(key) || !game->server ? settings[key] : game->server->settings()[key];
        try {
            if (!given.is_none()) chosen = check(given);
        } catch (const InputError& error) {
            throw InputError(fmt::format("settings.{}: {}", key, error.what()));
        }
        settings.set(key, chosen);
    });
    return chosen;
}

void mark_if_wanted(retick_game* game, const char* name, const char* file, int line) {
    if (!game->server) return;
    if (game->server->wants_marks())
        insist(game, [&] { game->server->mark(or_empty(name), {std::string(or_empty(file)), line}); });
    game->server->upset();
}

void begin_first_tick(retick_game* game, const char* file, int line) {
    game->has_begun = true;
    game->core.description.began = {std::string(or_empty(file)), line};
    if (!seal(game) || !game->server) return;
    game->core.state.forget();
    insist(game, [&] { game->server->introduce(); });
}

}  // namespace
}  // namespace retick::game

using namespace retick;
using namespace retick::game;

retick_game* retick_open(const char* name, int rules_version, void* user, const char* build, const char* file,
                         int line) {
    auto* game = new (std::nothrow) retick_game{.user = user};
    insist(game, [&] {
        game->server = Server::connect(game->core);
        GameDescription& description = game->core.description;
        description.name = checked_game_name(or_empty(name), "a game");
        if (rules_version < 0) throw InputError("a rules version is 0 or more");
        description.rules_version = rules_version;
        description.build =
            fmt::format("{} {}{}{}", description.name, rules_version, build != nullptr ? ", " : "", or_empty(build));
        description.opened = {std::string(or_empty(file)), line};
    });
    if (game != nullptr && game->server) game->server->upset();
    return game;
}

int retick_close(retick_game* game) {
    insist_on_ticks(game, [&] { game->core.finish_recording(); });
    const bool failed = game == nullptr || game->recording_failed;
    delete game;
    return failed ? 0 : 1;
}

int retick_driven(const retick_game* game) {
    return game != nullptr && game->server ? 1 : 0;
}

const char* retick_error(const retick_game* game) {
    if (game == nullptr) return "out of memory";
    return game->error.empty() ? nullptr : game->error.c_str();
}

uint64_t retick_seed(retick_game* game, uint64_t own) {
    // A scenario's seed is a signed number.
    std::uint64_t seed = own & std::numeric_limits<std::int64_t>::max();
    declare(game, "retick_seed", [&] {
        if (game->server) seed = game->core.seed;
        game->core.seed = seed;
    });
    return seed;
}

double retick_setting(retick_game* game, const char* name, double own) {
    const auto check = [](const Value& given) {
        return FloatBits::of(given.type() == Value::Type::flag ? Value(given.flag() ? 1 : 0) : given).to_value();
    };
    return FloatBits::of(setting_of(game, name, FloatBits::of(own).to_value(), check)).to_double();
}

const char* retick_text_setting(retick_game* game, const char* name, const char* own) {
    if (game == nullptr) return own;
    const auto check = [](const Value& given) { return Value(given.text()); };
    return game->texts.emplace_back(setting_of(game, name, std::string(or_empty(own)), check).text()).c_str();
}

retick_part* retick_struct(retick_game* game, const char* name, void* data, size_t bytes) {
    return add_part(game, "retick_struct", name, bytes, [&](Part& part) {
        part.kind = FieldKind::global;
        stay_at(part, data, 1);
    });
}

retick_part* retick_fixed_array(retick_game* game, const char* name, void* data, size_t count, size_t element_bytes) {
    return add_part(game, "retick_fixed_array", name, element_bytes, [&](Part& part) { stay_at(part, data, count); });
}

retick_part* retick_array(retick_game* game, const char* name, size_t element_bytes,
                          void* (*locate)(void* user, size_t* count), void (*resize)(void* user, size_t count)) {
    return add_part(game, "retick_array", name, element_bytes, [&](Part& part) {
        require_callback(locate != nullptr, "retick_array", part.name);
        part.locate = [=] {
            Elements elements;
            elements.first = static_cast<std::byte*>(locate(game->user, &elements.count));
            return elements;
        };
        if (resize != nullptr) part.resize = [=](std::size_t count) { resize(game->user, count); };
    });
}

void retick_column(retick_part* part, const char* name, retick_kind kind, size_t offset, size_t bytes, size_t count) {
    if (part == nullptr) return;
    declare(part->game, "retick_column",
            [&] { part->part->packing.add(column_of(name, kind, offset, bytes), count, part->part->name); });
}

void retick_saved(retick_game* game, const char* name, void (*save)(void* user, retick_game* game),
                  int (*load)(void* user, const void* data, size_t bytes)) {
    add_part(game, "retick_saved", name, 1, [&](Part& part) {
        require_callback(save != nullptr, "retick_saved", part.name);
        part.is_save = true;
        part.packing.add(column_of("value", RETICK_UINT, 0, 1), 1, part.name);
        part.locate = [=, bytes = Bytes()]() mutable {
            bytes.clear();
            game->saving = &bytes;
            save(game->user, game);
            game->saving = nullptr;
            return Elements{bytes.data(), bytes.size()};
        };
        if (load != nullptr)
            part.load = [=](ByteSpan bytes) { return load(game->user, bytes.data(), bytes.size()) != 0; };
    });
}

void retick_write(retick_game* game, const void* data, size_t bytes) {
    insist(game, [&] {
        if (game->saving == nullptr) throw InputError("retick_write is for the save callback of retick_saved");
        const auto* first = static_cast<const std::byte*>(data);
        game->saving->insert(game->saving->end(), first, first + bytes);
    });
}

void retick_restorable(retick_game* game, void (*restored)(void* user)) {
    declare(game, "retick_restorable", [&] {
        game->core.is_restorable = true;
        if (restored != nullptr) game->core.restored = [=] { restored(game->user); };
    });
}

retick_verb* retick_input(retick_game* game, const char* name, size_t bytes,
                          void (*apply)(void* user, const void* input)) {
    if (game == nullptr) return nullptr;
    std::vector<GameVerb>& verbs = game->core.description.verbs;
    const std::string lowered = lower_case(or_empty(name));
    declare(game, "retick_input", [&] {
        checked_game_name(or_empty(name), "an input");
        require_callback(apply != nullptr, "retick_input", lowered);
        if (std::ranges::count(verbs, lowered, &GameVerb::name) > 0)
            throw InputError(fmt::format("two inputs are named {}; rename one", lowered));
        if (bytes > GameVerb::bytes_max)
            throw InputError(fmt::format("the input {} has over {} bytes", lowered, GameVerb::bytes_max));
    });
    if (apply == nullptr) return nullptr;
    // Even one that is declared wrongly must reach the game that is being played.
    verbs.push_back({lowered, bytes});
    game->core.appliers.emplace_back([=](const void* input) { apply(game->user, input); });
    return &game->verbs.emplace_back(retick_verb{game, verbs.size() - 1});
}

void retick_key(retick_verb* verb, const char* name, retick_kind kind, size_t offset, size_t bytes, size_t count,
                double low, double high) {
    if (verb == nullptr) return;
    declare(verb->game, "retick_key", [&] {
        verb->game->core.description.verbs[verb->index].add({column_of(name, kind, offset, bytes), count, low, high});
    });
}

int retick_give(retick_verb* verb, const void* input) {
    if (verb == nullptr) return 0;
    retick_game& game = *verb->game;
    if (game.server) return 1;
    const bool given = attempt(game, [&] {
        const GameVerb& kind = game.core.description.verbs[verb->index];
        require_callback(input != nullptr || kind.bytes == 0, "retick_give", kind.name);
        if (std::ssize(game.core.waiting) == inputs_max) throw InputError("too many inputs wait for one tick");
        const auto* first = static_cast<const std::byte*>(input);
        game.core.waiting.push_back(
            {verb->index, game.is_broken ? Bytes(first, first + kind.bytes) : kind.cleaned(first)});
    });
    return given ? 1 : 0;
}

void retick_probe(retick_game* game, const char* name, double (*measure)(void* user)) {
    declare(game, "retick_probe", [&] {
        std::vector<std::string>& probes = game->core.description.probes;
        const std::string full = full_name(*game, name, "a probe");
        require_callback(measure != nullptr, "retick_probe", full);
        if (std::ranges::count(probes, full) > 0) throw InputError(fmt::format("two probes are named {}", full));
        probes.push_back(full);
        game->core.measures.emplace_back([=] { return measure(game->user); });
    });
}

void retick_picture(retick_game* game,
                    void (*draw)(void* user, const char* frame, int width, int height, uint8_t* rgb)) {
    declare(game, "retick_picture", [&] {
        require_callback(draw != nullptr, "retick_picture", game->core.description.name);
        game->core.draw = [=](const std::string& frame, int width, int height, std::uint8_t* rgb) {
            draw(game->user, frame.c_str(), width, height, rgb);
        };
    });
}

int retick_begin(retick_game* game, const char* file, int line) {
    if (game == nullptr) return 0;
    Game& core = game->core;
    if (!game->has_begun) begin_first_tick(game, file, line);
    if (core.is_in_tick) insist(game, [] { throw InputError("RETICK_BEGIN came twice with no RETICK_END between"); });
    if (game->server && game->server->is_over()) return 0;

    if (core.wants_ticks()) insist_on_ticks(game, [&] { core.before_tick(); });
    ++core.tick;
    core.is_in_tick = true;
    // What a callback gives goes to the tick after.
    const std::vector<Given> inputs = std::exchange(core.waiting, {});
    if (core.wants_ticks()) insist_on_ticks(game, [&] { core.note_inputs(inputs); });
    mark_if_wanted(game, "begin", file, line);
    for (const Given& given : inputs) core.appliers[given.verb](given.data.data());
    if (!inputs.empty()) mark_if_wanted(game, "inputs", file, line);
    return 1;
}

void retick_mark(retick_game* game, const char* name, const char* file, int line) {
    if (game != nullptr && game->core.is_in_tick) mark_if_wanted(game, name, file, line);
}

void retick_end(retick_game* game, const char* file, int line) {
    if (game == nullptr) return;
    Game& core = game->core;
    if (!std::exchange(core.is_in_tick, false)) {
        insist(game, [] { throw InputError("RETICK_END came with no RETICK_BEGIN before it"); });
        return;
    }
    core.state.forget();
    mark_if_wanted(game, "end", file, line);
    if (core.wants_ticks()) insist_on_ticks(game, [&] { core.note_tick(); });
    if (game->server) insist(game, [&] { game->server->end_tick(); });
}

int64_t retick_tick(const retick_game* game) {
    return game != nullptr ? game->core.tick : 0;
}

int retick_record(retick_game* game, const char* path, int64_t keyframe_ticks) {
    if (!seal(game)) return 0;
    if (game->server) return 1;
    const bool records = attempt(*game, [&] {
        if (*or_empty(path) == 0) throw InputError("retick_record needs a path");
        game->core.record(path, std::clamp<std::int64_t>(keyframe_ticks, 0, ticks_max));
    });
    if (!records) game->core.drop_recording();
    return records ? 1 : 0;
}

void retick_note(retick_game* game, const char* text) {
    insist_on_ticks(game, [&] { game->core.note(std::string(or_empty(text))); });
}

uint64_t retick_hash(retick_game* game) {
    std::uint64_t hash = 0;
    if (!seal(game)) return hash;
    game->core.state.forget();
    insist(game, [&] { hash = game->core.state.digest().sums.hash; });
    return hash;
}

void retick_keep_recent(retick_game* game, int ticks) {
    if (game != nullptr && !game->is_broken) game->core.recent.limit_to(std::max(ticks, 0));
}

int retick_recent_hash(const retick_game* game, int64_t tick, uint64_t* hash) {
    const std::optional<std::uint64_t> kept = game != nullptr ? game->core.recent.hash_at(tick) : std::nullopt;
    if (kept && hash != nullptr) *hash = *kept;
    return kept ? 1 : 0;
}

int retick_write_recent(retick_game* game, const char* path) {
    if (game == nullptr || game->is_broken) return 0;
    const bool written = attempt(*game, [&] {
        if (*or_empty(path) == 0) throw InputError("retick_write_recent needs a path");
        game->core.write_recent(path);
    });
    return written ? 1 : 0;
}
