#include "harness/desync/bisect.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/commands.hpp"
#include "harness/cli/desync_options.hpp"
#include "harness/desync/peer.hpp"
#include "harness/desync/revision.hpp"
#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/outside/game_factory.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

constexpr std::size_t lines_of_settings_max = 8;

/// Today's scenario with the data files and models that the commit has.
Brief brief_at(const Commit& commit, const SubjectFactory& factory, const Scenario& ours, const Path& source,
               std::vector<std::string>& notes) {
    const SpeltPath spelt = SpeltPath::of(source);
    const Path file = commit.within(spelt.file);
    if (file.empty() || !std::filesystem::is_regular_file(spelt.file) || is_replay(source))
        return Brief::as_written(ours);
    const Transplant transplant(commit, file);
    if (transplant.was_edited()) {
        notes.push_back(fmt::format("{} differs at {}; both sides ran today's", source.string(), commit.revision()));
    }
    try {
        return Brief::as_written(
            factory.load_as_written(SpeltPath{transplant.path(), spelt.choice}.whole(), ours.ticks));
    } catch (const InputError& error) {
        notes.push_back(fmt::format("both sides ran today's data files and models, as those of {} do not load: {}",
                                    commit.revision(), error.what()));
        return Brief::as_written(ours);
    }
}

Details lines_of_settings(const BisectResult& result) {
    const auto shown = [](const Value& value) { return value.is_none() ? "none" : excerpt(value.to_string()); };
    Details details;
    if (result.cause) {
        details.emplace_back("cause", fmt::format("{}: given this side's value, the other side agrees through tick {}",
                                                  *result.cause, result.desync.value().tick));
    }
    std::vector<SettingDifference> settings = result.settings;
    std::ranges::stable_partition(settings, [&](const SettingDifference& each) { return each.name() == result.cause; });
    for (std::size_t index = 0; index < std::min(settings.size(), lines_of_settings_max); ++index) {
        const SettingDifference& setting = settings[index];
        details.emplace_back(index == 0 ? "setting" : "", fmt::format("{}: {} here, {} there", setting.name(),
                                                                      shown(setting.ours), shown(setting.theirs)));
    }
    if (settings.size() > lines_of_settings_max) details.emplace_back("", "and more, which --json lists");
    return details;
}

void print_desync(const Invocation& invocation, const std::string& name, const std::string& our_build,
                  const BisectResult& result, const Evidence& evidence) {
    const Arguments& arguments = invocation.arguments;
    Details details = lines_of_settings(result);
    std::ranges::move(details_of(*result.desync, {"here", "there"}), std::back_inserter(details));
    details.emplace_back("here", our_build);
    details.emplace_back("there", result.their_build);
    evidence.add_to(details);
    // Not from the replay, which has lost the defaults, and all that the run kept outside its state.
    details.emplace_back(
        "repeat", fmt::format("{} bisect {}{}{}", program_word(), path_word(*arguments.text("SOURCE")),
                              words_for(arguments, {"--with", "--with-rev", "--with-program", "--ticks", "--timeout"}),
                              invocation.repeated_options));
    print_failure(invocation.console, name, headline_of(*result.desync), details);
}

void print_agreement(const Console& console, const std::string& name, const BisectResult& result) {
    console.say(fmt::format("{} {}  {} agree with {}", console.painted("ok  ", Console::Colour::green), name,
                            counted(result.ticks_compared, "tick"), result.their_build));
    Details details = lines_of_settings(result);
    for (const std::string& note : result.notes) details.emplace_back("note", note);
    for (const auto& [label, text] : details) console.say(fmt::format("     {:<8}{}", label, text));
}

Json bisect_json(const BisectResult& result, const Evidence& evidence) {
    Json json = Json::object();
    add_desync(json, result.desync);
    if (!result.desync) json.set("notes", result.notes);
    Json settings = Json::list();
    for (const SettingDifference& setting : result.settings) {
        settings.append(Json::object({{"name", setting.name()}, {"ours", setting.ours}, {"theirs", setting.theirs}}));
    }
    json.set("settings", settings);
    json.set("setting", result.cause);
    evidence.add_to(json);
    json.set("ticks_compared", result.ticks_compared);
    json.set("their_build", result.their_build);
    return json;
}

void require_one_other_side(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::string_view second = invocation.program ? "--with-program" : "--with-rev";
    if (invocation.program && arguments.has("--with-rev"))
        throw InputError("--with-rev cannot build a game; build that revision, and give --with-program 'COMMAND'");
    if (!invocation.program && arguments.has("--with-program"))
        throw InputError("--with-program is the other side's game; give this side's with --program 'COMMAND'");
    if (arguments.has("--with") != arguments.has(second)) return;
    throw InputError(fmt::format("bisect needs one other side; give either --with 'COMMAND' or {} {}", second,
                                 invocation.program ? "'COMMAND'" : "REV"));
}

/// The line of the shell that starts the other retick.
std::string other_side(const Invocation& invocation, const std::optional<Commit>& commit) {
    if (commit) return "exec " + shell_word(build_revision(*commit).string());
    const std::optional<std::string> game = invocation.arguments.text("--with-program");
    if (!game) return *invocation.arguments.text("--with");
    return fmt::format("exec {} --program-timeout {}", GameFactory({*game}).peer_command(),
                       invocation.program->patience_s);
}

Outcome run_bisect(const Invocation& invocation) {
    const Stopwatch stopwatch;
    const Arguments& arguments = invocation.arguments;
    require_one_other_side(invocation);
    const double patience_s = seconds_of(arguments, "--timeout").value_or(default_patience_s);
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    const Path source = *arguments.text("SOURCE");
    Reference ours(factory->open(
        to_pass_on(factory->load_as_written(source, last_tick_to_compare(invocation)), invocation.console)));
    const Scenario& scenario = ours.scenario();

    std::vector<std::string> notes;
    const std::optional<Commit> commit(arguments.text("--with-rev"));
    const std::string command = other_side(invocation, commit);
    const Brief theirs = commit ? brief_at(*commit, *factory, scenario, source, notes) : Brief::as_written(scenario);
    const Connect connect = [&](bool quiet) { return std::make_unique<ProcessChannel>(command, patience_s, quiet); };
    const Connect connect_to_ours = [&](bool quiet) {
        return std::make_unique<ProcessChannel>("exec " + factory->peer_command() + invocation.repeated_options,
                                                patience_s, quiet);
    };
    BisectResult result = [&] {
        Progress progress(invocation.console, scenario.name, scenario.ticks);
        return bisect(ours, connect_to_ours, connect, theirs, [&](std::int64_t tick) { progress.update(tick); });
    }();
    std::ranges::move(notes, std::back_inserter(result.desync ? result.desync->notes : result.notes));

    Evidence evidence;
    if (result.desync) {
        evidence = leave_evidence(*factory, ours.subject(), *result.desync, evidence_options(invocation));
        print_desync(invocation, scenario.name, factory->build(), result, evidence);
        // One that was due after the two sides parted has no bearing on the answer.
        for (const Fault& fault : invocation.session.faults) {
            if (fault.tick() > result.desync->tick) fault.mark_fired();
        }
    } else {
        print_agreement(invocation.console, scenario.name, result);
    }
    Json json = bisect_json(result, evidence);
    json.set("wall_s", stopwatch.seconds());
    return {json, result.desync ? ExitCode::failure : ExitCode::success};
}

Outcome be_peer(const Invocation& invocation) {
    const std::unique_ptr<const SubjectFactory> factory = invocation.subjects();
    Peer peer(*factory, [&] {
        const auto unfired = std::ranges::find(invocation.session.faults, false, &Fault::fired);
        if (unfired == invocation.session.faults.end()) return;
        throw unfired->never_fires("the field has no record there in that tick");
    });
    serve_standard_streams(peer);
    mark_faults_fired(invocation);  // the driver was told of any that did not
    return {Json::object()};
}

}  // namespace

CliCommand bisect_command() {
    return {
        .name = "bisect",
        .about = "Find the tick, system, field and cell at which another retick first differs",
        .options = {source_option,
                    {"--with", "'COMMAND'", "A line of the shell that starts the other retick"},
                    {"--with-rev", "REV", "Build this program as a git revision has it, to be the other"},
                    {"--with-program", "'COMMAND'", "Another build of the game of --program, to be the other"},
                    last_tick_option,
                    evidence_option,
                    no_frames_option,
                    {"--timeout", "S", "How long the other side may be silent (default: 20)"}},
        .examples =
            "  retick bisect scenarios/trench.toml --with-rev HEAD~3\n"
            "  retick bisect orbits.toml --program ./orbits --with-program ./orbits-fma\n"
            "  retick bisect bug.rtk --with 'ssh arm-box retick'\n"
            "  retick bisect scenarios/trench.toml --with 'retick --fault 412:water:water.volume:10,24'",
        .run = run_bisect,
    };
}

CliCommand peer_command() {
    return {
        .name = peer_command_name,
        .about = "Be the other side of `bisect`, on standard input and output",
        .examples = "  retick bisect bug.rtk --with retick",
        .run = be_peer,
        .hidden = true,
    };
}

}  // namespace retick
