#include "harness/report/share.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/golden/series.hpp"
#include "harness/io/quoting.hpp"
#include "harness/report/page.hpp"
#include "harness/report/plots.hpp"
#include "harness/report/stills.hpp"
#include "harness/report/timeline.hpp"
#include "harness/run/expectations.hpp"
#include "harness/run/timings.hpp"
#include "sim/engine/data/text.hpp"

namespace retick {
namespace {

/// A browser is slow with more rows. The rest are in the replay.
constexpr std::size_t listed_inputs_max = 10'000;

struct Showing {
    SharedPage page;
    std::string frames;
    Json series;
    Json failures;
};

/// Tells whether a subject still has its replay's hashes, and puts one that has not back at each keyframe.
class Follower {
public:
    Follower(Subject& subject, const Replay& replay)
        : subject_(subject), replay_(replay), reader_(replay.read_from(replay.first_tick())) {}

    void advance() {
        subject_.advance();
        if (subject_.tick() > reader_->tick) reader_.next();
        if (subject_.hash() == reader_->digest.sums.hash) return;
        if (!parted_at) parted_at = subject_.tick();
        const Keyframe keyframe = replay_.keyframe_for(subject_.tick());
        if (keyframe.tick == subject_.tick() && !subject_.cannot(Ability::load)) subject_.load(keyframe);
    }

    std::optional<std::int64_t> parted_at;

private:
    Subject& subject_;
    const Replay& replay_;
    TickReader reader_;
};

Showing show_replay(const Replay& replay, const SubjectFactory& factory, const ShareOptions& options,
                    const Console& console) {
    const std::unique_ptr<Subject> subject = factory.open(replay);
    const bool draws = !options.frame_ticks.empty() && !subject->cannot(Ability::draw);
    if (draws) subject->prepare_to_draw();
    Showing showing;
    Series series(*subject);
    Expectations expectations(subject->scenario());
    Follower follower(*subject, replay);
    for (Progress progress(console, "share", replay.last_tick() - replay.first_tick());
         subject->next_tick() <= replay.last_tick(); progress.update(subject->tick() - replay.first_tick())) {
        follower.advance();
        series.add(*subject, 0);
        expectations.check(*subject);
        const std::int64_t tick = subject->tick();
        if (!draws || !std::ranges::binary_search(options.frame_ticks, tick)) continue;
        showing.frames += fmt::format(R"(<div data-tick="{}" data-time="{}"{}>{}</div>)", tick, tick_and_time(tick),
                                      showing.frames.empty() ? "" : " hidden",
                                      image_element(still_of(*subject, replay, options.size), tick_and_time(tick)));
        showing.page.frame_ticks.push_back(tick);
    }
    showing.series = series.to_json();
    showing.failures = expectations.failures_json();
    std::vector<std::string>& warnings = showing.page.warnings;
    if (!replay.complete()) warnings.push_back(incomplete_notice(replay));
    if (follower.parted_at) {
        const std::vector<std::string> moved = factory.moved_rules(replay);
        warnings.push_back(fmt::format("from {} the frames and plots are of a run that differs from the recording{}",
                                       tick_and_time(*follower.parted_at),
                                       moved.empty() ? "" : fmt::format(", under other rules ({})", join(moved))));
    }
    return showing;
}

std::string tick_button(std::int64_t tick) {
    return fmt::format(R"(<button class="seek" data-tick="{}">{}</button>)", tick, tick_and_time(tick));
}

std::string player_html(const Showing& showing, std::span<const Note> notes, const PercentAxis& axis) {
    if (showing.frames.empty()) return {};
    std::string marks;
    for (const Note& note : notes)
        marks += fmt::format(R"(<b style="left:{:.2f}%"></b>)", axis(static_cast<double>(note.tick)));
    return fmt::format(R"(<div class="player"><div class="film">{0}</div><div class="controls">)"
                       R"(<button class="play" aria-pressed="false">Play</button><div class="track">{1})"
                       R"(<input type="range" aria-label="tick" min="{2:.0f}" max="{3:.0f}" value="{4}"></div></div>)"
                       R"(<output>{5}</output></div>)",
                       showing.frames, marks, axis.first, axis.last, showing.page.frame_ticks.front(),
                       tick_and_time(showing.page.frame_ticks.front()));
}

std::string notes_html(std::span<const Note> notes, const Json& failures) {
    std::string rows;
    for (const Note& note : notes) {
        rows += fmt::format("<li>{} {}{}</li>", tick_button(note.tick), note_html(note),
                            note.picture.empty() ? "" : image_element(note.picture, "The screen at this note"));
    }
    for (const Json& failure : failures.items()) {
        rows += fmt::format(R"(<li>{} <span class="alarm">{}</span></li>)", tick_button(failure["tick"].integer()),
                            xml_text(failure["message"].text()));
    }
    return rows.empty() ? "" : fmt::format(R"(<h2>Notes</h2><ul class="notes">{}</ul>)", rows);
}

std::string inputs_html(std::span<const Input> inputs, std::int64_t count) {
    std::string rows;
    for (const Input& input : inputs) {
        Value keys = input.command;
        const std::string name = keys.take("do").text();
        rows += fmt::format("<li>{} <b>{}</b> <code>{}</code>{}</li>", tick_button(input.tick), xml_text(name),
                            keys.keys().empty() ? "" : xml_text(keys.to_string()),
                            input.peer == 0 ? "" : fmt::format(R"( <span class="hint">peer {}</span>)", input.peer));
    }
    if (count > std::ssize(inputs))
        rows += fmt::format(R"(<li class="hint">{} more are in the replay</li>)", count - std::ssize(inputs));
    return fmt::format(R"(<h2>{}</h2><ul class="inputs">{}</ul>)", counted(count, "input"), rows);
}

std::string facts_html(const Replay& replay, const ShareOptions& options) {
    const Value& recorded_by = replay.header().build["description"];
    std::vector<std::string> systems;
    for (const RulesVersion& rules : replay.header().rules) systems.push_back(rules.system);
    // The viewer is the world's. How this machine starts the game is no business of the page.
    const std::string game = game_of(replay.header());
    const std::string name = path_word(options.name);
    return fmt::format(
        "<dl><dt>replay</dt><dd>{}</dd>{}{}{}{}</dl>", download_link(read_file(replay.path()), options.name),
        game.empty() ? command_row("watch", "retick play " + name)
                     : command_row("repeat", fmt::format("retick run {} --program {}", name, shell_word("./" + game))),
        text_row("ticks", tick_and_time(replay.first_tick()) + " to " + tick_and_time(replay.last_tick())),
        text_row(game.empty() ? "systems" : "game", join(systems)),
        recorded_by.is_none() ? "" : text_row("recorded by", recorded_by.text()));
}

}  // namespace

SharedPage share_page(const Replay& replay, const SubjectFactory& factory, const ShareOptions& options,
                      const Console& console) {
    replay.require_tick(replay.first_tick());
    std::vector<Input> inputs;
    const Survey survey = replay.survey([&](const Input& input) {
        if (inputs.size() < listed_inputs_max) inputs.push_back(input);
    });
    Showing showing = show_replay(replay, factory, options, console);
    const std::string title = replay.header().scenario["name"].text() + ": " + options.name;
    std::string body = fmt::format("<h1>{}</h1>\n", xml_text(title));
    for (const std::string& warning : showing.page.warnings)
        body += fmt::format(R"(<p class="alarm">{}</p>)", xml_text(warning));
    const PercentAxis axis{showing.series["first_tick"].number(), showing.series["last_tick"].number()};
    const std::string plots = probe_plots_of(showing.series, showing.failures);
    body += fmt::format(R"(<main class="share" data-first="{:.0f}" data-last="{:.0f}">)"
                        "<section>{}{}</section>\n<section>{}{}</section></main>\n{}{}",
                        axis.first, axis.last, player_html(showing, survey.notes, axis), facts_html(replay, options),
                        notes_html(survey.notes, showing.failures), inputs_html(inputs, survey.inputs),
                        plots.empty() ? "" : "<h2>Probes</h2>", plots);
    showing.page.html = whole_page(title, body, {"replays.css", "share.js"});
    return std::move(showing.page);
}

}  // namespace retick
