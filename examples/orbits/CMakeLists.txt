cmake_minimum_required(VERSION 3.25)
project(orbits LANGUAGES C)

find_package(retick-game REQUIRED)
add_executable(orbits orbits.c)
target_link_libraries(orbits PRIVATE retick::game m)
# Fused multiply-adds round otherwise, and on Arm compilers use them unless they are told not to.
target_compile_options(orbits PRIVATE -ffp-contract=off)
