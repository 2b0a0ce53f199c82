#pragma once

#include <vector>

#include "harness/cli/command.hpp"

namespace retick {

// Each is defined in the file of its name.
CliCommand run_command();
CliCommand check_command();
CliCommand check_run_command();  // with check
CliCommand render_command();
CliCommand play_command();
CliCommand verify_command();
CliCommand info_command();
CliCommand inspect_command();
CliCommand find_command();
CliCommand diff_command();
CliCommand export_command();
CliCommand trim_command();
CliCommand extract_command();
CliCommand rebase_command();
CliCommand note_command();
CliCommand triage_command();
CliCommand share_command();
CliCommand bisect_command();
CliCommand peer_command();  // with bisect
CliCommand synctest_command();
CliCommand fuzz_command();
CliCommand shrink_command();
CliCommand host_command();
CliCommand join_command();
CliCommand bench_command();
CliCommand merge_command();
CliCommand new_command();
CliCommand completion_command();
CliCommand describe_command();
CliCommand doctor_command();

/// In the order of the help.
inline std::vector<CliCommand> all_commands() {
    // clang-format off
    return {
        check_command(),
        check_run_command(),
        run_command(),
        render_command(),
        play_command(),
        verify_command(),
        info_command(),
        inspect_command(),
        find_command(),
        diff_command(),
        export_command(),
        trim_command(),
        extract_command(),
        rebase_command(),
        note_command(),
        triage_command(),
        share_command(),
        bisect_command(),
        peer_command(),
        synctest_command(),
        fuzz_command(),
        shrink_command(),
        host_command(),
        join_command(),
        bench_command(),
        merge_command(),
        describe_command(),
        doctor_command(),
        new_command(),
        completion_command(),
    };
    // clang-format on
}

}  // namespace retick
