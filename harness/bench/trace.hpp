#pragma once

#include "harness/io/files.hpp"
#include "harness/run/session.hpp"

namespace retick {

/// Runs a session to its end, and writes when each tick, each system's turn and each hash began and ended, in the Trace
/// Event format that Perfetto and Chrome open.
void write_trace(Session& session, const Path& path);

}  // namespace retick
