#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string>

#include "harness/io/quoting.hpp"
#include "harness/io/self.hpp"
#include "harness/testing/command_test.hpp"

namespace retick {

/// A test that builds a game as its user would, with `cc` and pkg-config.
class GameTest : public CommandTest {
protected:
    /// `source` is a path from the top of the checkout.
    void build_game(const std::string& source, const std::string& name, const std::string& flags = {}) const {
        succeed(
            fmt::format("cc -std=c99 -Wall -Wextra -pedantic -Werror -Wno-maybe-uninitialized {} {} "
                        "$(PKG_CONFIG_PATH={} pkg-config --cflags --libs retick-game) -lm -o {}",
                        flags, in_checkout(source), shell_word(Path(own_executable()).parent_path().string()), name));
    }

    static std::string in_checkout(const std::string& path) {
        return shell_word(std::filesystem::absolute(path).string());
    }

    /// The names of the modes whose `passed` is this, as JSON spells it.
    static std::string modes_with(const Json& synctest, const std::string& passed) {
        std::string names;
        for (const Json& mode : synctest["modes"].items()) {
            if (mode["passed"].to_string() == passed) names += (names.empty() ? "" : " ") + mode["name"].text();
        }
        return names;
    }
};

}  // namespace retick
