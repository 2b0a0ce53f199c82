#include "harness/outside/game_process.hpp"

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "harness/io/console.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/ranges.hpp"
#include "harness/run/line_tables.hpp"
#include "harness/subject/lost.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// For a game to end by itself, once it has been told to or has closed its socket.
constexpr double game_grace_s = 2;

Launch launch_of_game(const GameProgram& program) {
    Launch launch = Launch::shell(program.command);
    launch.input = Launch::Input::side_socket;
    launch.output = Launch::Output::our_errors;
    launch.environment = {fmt::format("{}={}", game_socket_variable, Launch::side_descriptor)};
    return launch;
}

/// The signal that ended the game, whether or not a shell stood between; 0 for none.
int signal_of(const ChildResult& end) {
    constexpr int shell_offset = 128;
    const int signal = end.shell_status() - shell_offset;
    return signal > 0 && signal < SIGRTMIN ? signal : 0;
}

/// ` at moons.c:12`, or without line tables ` in orbits+0x1a2b`. The stack is the game's, as lines of `PATH+OFFSET`.
/// Folders are left out, so that it reads the same wherever the game was built.
std::string place_of_crash(std::string_view stack) {
    for (const std::string_view frame : split(stack, '\n')) {
        const std::size_t plus = frame.rfind("+0x");
        const auto offset = plus != std::string_view::npos ? parse_unsigned(frame.substr(plus + 3), 16) : std::nullopt;
        if (!offset) continue;
        const Path object = frame.substr(0, plus);
        const std::optional<std::vector<SourceLine>> lines = own_lines_at(object.string(), *offset);
        if (!lines) return fmt::format(" in {}+{:#x}", excerpt(object.filename().string()), *offset);
        if (!lines->empty())
            return fmt::format(" at {}:{}", Path(lines->front().file).filename().string(), lines->front().line);
    }
    return {};
}

/// Its ticks have been judged by then. Once is enough, as a command may start the game hundreds of times.
void warn_of_bad_end(const ChildResult& end) {
    static std::atomic<bool> has_warned = false;
    if (end.succeeded() || has_warned.exchange(true)) return;
    std::string what = "ended with " + end.cause;
    if (end.end == ChildResult::End::timed_out) {
        what = fmt::format("did not end within {:g} s, and was killed", game_grace_s);
    } else if (const int signal = signal_of(end); signal != 0) {
        what = fmt::format("crashed with signal {} ({})", signal, strsignal(signal));
    }
    Console().warn("after RETICK_BEGIN returned 0, the game " + what);
}

}  // namespace

GameProcess::GameProcess(const GameProgram& program, const Scenario& scenario, std::string_view upset)
    : program_(program),
      origin_(scenario.origin),
      child_(std::in_place, launch_of_game(program)),
      socket_(child_->socket(), program.patience_s) {
    expect_greeting();
    Encoder open = request(GameRequest::open);
    open.value(Value::table({{"seed", scenario.config.seed},
                             {"settings", scenario.config.settings[game_settings_key]},
                             {"upset", std::string(upset)}}));
    ask(open, std::nullopt, [&](Decoder& in) { description_ = GameDescription::from_value(in.value()); });
    if (scenario.game.empty() || scenario.game == description_.name) return;
    throw InputError(fmt::format("this is a run of the game {}, and --program starts {}; name the right program",
                                 toml_string(scenario.game), toml_string(description_.name)),
                     origin_);
}

GameProcess::~GameProcess() {
    if (child_) warn_of_bad_end(child_->stop(game_grace_s));
}

void GameProcess::expect_greeting() {
    const std::optional<std::string> line = socket_.receive_line();
    if (!line) lose(std::nullopt);
    has_greeted_ = true;
    if (!line->starts_with(game_greeting)) {
        throw EnvironmentError(
            fmt::format("--program speaks another protocol: it began with {}; link it with "
                        "retick-game, and leave descriptor {} to that",
                        toml_string(excerpt(*line)), Launch::side_descriptor));
    }
    const std::string version = line->substr(game_greeting.size());
    if (parse_unsigned(version) == game_protocol_version) return;
    throw EnvironmentError(
        fmt::format("the game speaks version {} of the protocol, and this retick version {}; use "
                    "a retick and a retick-game of one release",
                    toml_string(excerpt(version)), game_protocol_version));
}

void GameProcess::lose(std::optional<std::int64_t> tick, std::string_view stack) {
    const std::string when = tick ? fmt::format("at tick {}", *tick) : "before its first tick";
    const ChildResult end = child_->stop(socket_.timed_out() ? 0 : game_grace_s);
    child_.reset();
    if (socket_.timed_out()) {
        const std::string_view step = !has_greeted_ ? "call RETICK_OPEN" : tick ? "answer" : "reach RETICK_BEGIN";
        throw SubjectLost(fmt::format("the game hangs {}: it did not {} within {:g} s; if it is only slow, raise "
                                      "--program-timeout",
                                      when, step, program_.patience_s),
                          "a hang", tick, true);
    }
    const bool lingers = end.end == ChildResult::End::timed_out;
    if (const int signal = signal_of(end); signal != 0 && !lingers) {
        const std::string cause = fmt::format("signal {} ({}){}", signal, strsignal(signal), place_of_crash(stack));
        throw SubjectLost(fmt::format("the game crashed {} with {}", when, cause), cause, tick);
    }
    const std::string cause = lingers ? "its socket closed" : end.cause;
    if (has_greeted_) throw SubjectLost(fmt::format("the game ended {} with {}", when, cause), cause, tick);
    throw EnvironmentError(
        fmt::format("--program {} ended with {} and never called RETICK_OPEN; {}", shell_word(program_.command), cause,
                    end.exit_status == exit_not_found ? "check its path, which may need ./ before it"
                                                      : "it must start a game that links retick-game"));
}

Encoder GameProcess::request(GameRequest kind) {
    Encoder out;
    out.fixed(static_cast<std::uint8_t>(kind));
    return out;
}

void GameProcess::ask(const Encoder& request, std::optional<std::int64_t> tick,
                      const std::function<void(Decoder&)>& read) {
    if (!child_) throw SubjectLost("the game has ended", "its end", tick);
    // A game that is gone may still have left its reason to read.
    const bool is_sent = socket_.send(request.bytes());
    const std::optional<Bytes> answer = is_sent || !socket_.timed_out() ? socket_.receive() : std::nullopt;
    if (!answer) lose(tick);
    if (!answer->empty() && static_cast<GameStatus>(answer->front()) == GameStatus::crash)
        lose(tick, {reinterpret_cast<const char*>(answer->data()) + 1, answer->size() - 1});
    std::string refusal;
    try {
        Decoder in(*answer);
        if (in.varint(static_cast<int>(GameStatus::refusal)) == static_cast<int>(GameStatus::answer)) {
            read(in);
            return;
        }
        refusal = in.text();
    } catch (const InputError& error) {
        throw EnvironmentError(
            fmt::format("the game's answer cannot be read, as {}; it may have written to descriptor "
                        "{}, or over the library's memory",
                        error.what(), Launch::side_descriptor));
    }
    throw InputError("in the game: " + refusal, origin_);
}

}  // namespace retick
