#include "harness/run/exit_code.hpp"

#include <array>
#include <new>
#include <system_error>

#include "harness/subject/lost.hpp"

namespace retick {

ExitCode worst(ExitCode a, ExitCode b) {
    constexpr std::array<int, 5> rank{0, 2, 4, 3, 1};
    return rank.at(static_cast<std::size_t>(a)) >= rank.at(static_cast<std::size_t>(b)) ? a : b;
}

ExitCode exit_code_from(const Json& json) {
    const std::int64_t code = json.integer();
    if (code < 0 || code > static_cast<int>(ExitCode::other_rules))
        throw InputError("unknown exit code " + json.to_string());
    return static_cast<ExitCode>(code);
}

Json error_json(std::string_view message, const Origin& origin) {
    return Json::object({{"message", message},
                         {"file", origin.file().empty() ? Json() : Json(origin.file())},
                         {"line", origin.line() > 0 ? Json(origin.line()) : Json()}});
}

Problem current_problem() {
    try {
        throw;
    } catch (const InputError& error) {
        return {ExitCode::bad_input, error.what(), error.origin()};
    } catch (const EnvironmentError& error) {
        return {ExitCode::environment, error.what()};
    } catch (const SubjectLost& lost) {
        return {ExitCode::failure, lost.what(), {}, lost.is_hang()};
    } catch (const std::system_error& error) {
        return {ExitCode::environment, error.what()};
    } catch (const std::bad_alloc&) {
        return {ExitCode::environment, "out of memory; try a smaller world or frame"};
    } catch (const std::runtime_error& error) {
        // oneTBB has no type for this.
        if (!std::string_view(error.what()).starts_with("pthread_create")) throw;
        return {ExitCode::environment,
                "cannot start a thread, for lack of memory or by a limit on processes; lower --threads"};
    }
}

}  // namespace retick
