#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/io/files.hpp"

// The syntax that OBJ and MTL share: a keyword and its words on each line.
namespace retick::mesh {

struct Statement {
    /// In lower case.
    std::string keyword;
    /// All that follows the keyword, less the blanks around it. A name may hold blanks and "#".
    std::string_view rest;

    /// The words of `rest`, up to any "#".
    std::vector<std::string_view> words() const;
};

/// Visits each line that is neither blank nor a comment, joined to the next if it ends in a backslash. An InputError
/// from `visit` gains `what` and the line's number.
void for_each_statement(std::span<const std::byte> bytes, std::string_view what,
                        const std::function<void(const Statement&)>& visit);

/// Removes the first word from some text, with the blanks around it, and returns it.
std::string_view take_word(std::string_view& text);

/// A name less any comment, which begins at a "#" after a blank.
std::string_view without_comment(std::string_view name);

/// Nothing unless the whole word is a finite number.
std::optional<double> number_in(std::string_view word);

/// Throws InputError unless a statement has `least` words or more, and all are numbers.
std::vector<double> numbers_of(const Statement& statement, std::size_t least);

/// A file's name as a path: out of any quotes, and with slashes for backslashes.
Path path_named(std::string_view name);

}  // namespace retick::mesh
