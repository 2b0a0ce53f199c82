#include "harness/cli/program.hpp"
#include "harness/testing/buggy_systems.hpp"

int main(int argc, char** argv) {
    return retick::run_program(argc, argv, retick::buggy_systems());
}
