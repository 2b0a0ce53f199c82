#include "harness/cli/program.hpp"

int main(int argc, char** argv) {
    return retick::run_program(argc, argv);
}
