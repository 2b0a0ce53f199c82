cmake_minimum_required(VERSION 3.25)
set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "Flags of the optimised build")
project(retick VERSION 0.1.0 LANGUAGES CXX)

include(cmake/options.cmake)
include(cmake/toolchain.cmake)
include(cmake/targets.cmake)
include(cmake/embed.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(sim)
if(RETICK_SANITIZE)
  # Optimising instrumented code is slow, and only the simulation runs long enough to repay it.
  add_compile_options(-O0)
endif()
add_subdirectory(render)
add_subdirectory(harness)
include(cmake/package.cmake)
