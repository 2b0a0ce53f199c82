cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "Flags of the optimised build")
project(retick VERSION 0.1.0 LANGUAGES CXX)

option(RETICK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RETICK_BENCHMARKS "Offer the benchmark targets" ${PROJECT_IS_TOP_LEVEL})
option(RETICK_VULKAN "Build the renderer; without it, only hashes are checked" ON)
option(RETICK_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/toolchain.cmake)
include(cmake/targets.cmake)
include(cmake/embed.cmake)

add_subdirectory(sim)
# add_subdirectory(render)
# add_subdirectory(harness)
