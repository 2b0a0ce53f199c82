set(if_installed OFF)
set(known_compiler OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(if_installed AUTO)
  # CI keeps the code free of this compiler's warnings, so a first build can use the flags of ci/test and spare it a
  # rebuild. Another compiler's new warning must not stop anyone.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\."
     AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    set(known_compiler ON)
  endif()
endif()

set(RETICK_TESTS ${if_installed} CACHE STRING "Build the tests: ON, OFF, or AUTO for when their packages are installed")
set(RETICK_BENCHMARKS ${if_installed} CACHE STRING "Offer the benchmark targets: ON, OFF or AUTO")
set(RETICK_DRACO AUTO CACHE STRING "Import compressed glTF: ON, OFF, or AUTO for when Draco is installed")
set(RETICK_ENET AUTO CACHE STRING "Live lockstep: ON, OFF, or AUTO for when ENet and libsodium are installed")
set(RETICK_VIEWER AUTO CACHE STRING "Build the window: ON, OFF, or AUTO for when SDL2 and Dear ImGui are installed")
option(RETICK_VULKAN "Build the renderer; without it, only hashes are checked" ON)
option(RETICK_WERROR "Treat compiler warnings as errors" ${known_compiler})
option(RETICK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer; needs Clang" OFF)
option(RETICK_FUZZ "Link each *_fuzz.cpp with libFuzzer; needs Clang" OFF)
# For CI's extra builds, in which only the simulation runs long enough to repay the optimiser's time.
option(RETICK_OPTIMISE_SIM_ONLY "Build the renderer and the harness at -O0" OFF)
