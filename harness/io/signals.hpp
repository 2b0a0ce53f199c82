#pragma once

#include <cstddef>
#include <string>

namespace retick {

/// While one lives, its file is removed if this process is ended by a signal that can be caught.
class RemoveOnSignal {
public:
    explicit RemoveOnSignal(std::string path);
    RemoveOnSignal(const RemoveOnSignal&) = delete;
    RemoveOnSignal& operator=(const RemoveOnSignal&) = delete;
    ~RemoveOnSignal();

private:
    std::string path_;
    std::size_t slot_ = 0;
};

/// Makes Ctrl-C, termination and aborts honour RemoveOnSignal, and turns a file-size limit into a failed write.
void install_signal_handlers();

/// SIGALRM ends the process after so long, unless this is called again.
void set_alarm(double seconds);

/// Removes those files now, for a process that is about to end without unwinding.
void remove_unfinished_files();

}  // namespace retick
