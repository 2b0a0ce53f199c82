#include <cstdlib>
#include <string>

#include "harness/cli/program.hpp"
#include "harness/testing/ageing_system.hpp"
#include "harness/testing/buggy_systems.hpp"

int main(int argc, char** argv) {
    retick::SystemList systems = retick::buggy_systems();
    if (const char* version = std::getenv("WELL_VERSION")) systems.push_back(retick::well_system(std::stoi(version)));
    return retick::run_program(argc, argv, systems);
}
