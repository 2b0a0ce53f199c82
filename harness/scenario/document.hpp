#pragma once

#include "harness/io/files.hpp"

// A scenario's files as they are written, before anything in them is checked. Each function throws InputError.

namespace retick {

/// A file of TOML, read as a source of the command.
Value read_toml(const Path& path);

/// The file that a value names, from the folder of the file that the value stands in. Windows' separators work too.
Path path_from(const Value& name);

/// A scenario file laid over those that it `extends`, with its keys in lower case. Each value keeps the file and line
/// where it was written. Its `data` lists the data of each in order, and its `matrix` has dotted keys. That of
/// a game comes `with_exact_floats`.
Value read_document(const Path& path);

/// A game's document, with text in place of each number of its settings, inputs and matrix that nine places would make
/// another double. `spelt` is the same document from `parse_toml_spelling_floats`.
Value with_exact_floats(Value document, const Value& spelt);

}  // namespace retick
