set(apart "bullet_|jolt_|state/(hash|tree_memory)\\.|water/(kernel|testing/flat_pipes)\\.|bodies/(collide|lane_rows|lanes|load_path|soft_step|solver|touch)\\.")
string(APPEND apart "|learning/batch\\.")
# Bullet and Jolt are peers in tests and benchmarks only, and those are left out where they are missing.
pkg_check_modules(bullet QUIET IMPORTED_TARGET bullet)
find_package(Jolt QUIET CONFIG)
set(missing "/jolt_peer")
if(NOT bullet_FOUND)
  message(STATUS "The comparisons with Bullet are off, as it is not installed")
  string(APPEND missing "|/bullet_")
endif()
if(NOT Jolt_FOUND)
  string(APPEND missing "|/jolt_")
endif()
retick_library(sim EXCLUDE "${missing}" APART "${apart}")
if(bullet_FOUND)
  target_link_libraries(sim_testing PRIVATE PkgConfig::bullet)
  target_link_libraries(sim_each_file PRIVATE PkgConfig::bullet)
endif()
if(Jolt_FOUND AND TARGET sim_bench)
  # Its package turns on the profiler and the debug renderer by our configuration, but a Distribution build has neither.
  get_target_property(jolt_configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
  if(jolt_configurations STREQUAL "DISTRIBUTION")
    get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    list(FILTER jolt_definitions EXCLUDE REGEX "JPH_DEBUG_RENDERER|JPH_PROFILE_ENABLED")
    set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${jolt_definitions}")
  endif()
  # A library of its own keeps Jolt's flags, such as NDEBUG and -mavx2, away from our code.
  add_library(jolt_peer STATIC EXCLUDE_FROM_ALL systems/bodies/testing/jolt_peer.cpp)
  target_include_directories(jolt_peer PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_features(jolt_peer PRIVATE cxx_std_20)
  target_link_libraries(jolt_peer PRIVATE Jolt::Jolt)
  target_link_libraries(sim_bench PRIVATE jolt_peer)
endif()
target_link_libraries(retick_sim PRIVATE fmt::fmt hwy::hwy TBB::tbb tomlplusplus::tomlplusplus PkgConfig::xxhash
                                         retick::openvdb nlohmann_json::nlohmann_json)
retick_add_line_tables(retick_sim)

file(GLOB data_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/systems systems/*/*.toml)
retick_embed(retick_sim system_files BASE systems ${data_files})
# Tests run the built-in modules, whose list also names their presenters.
target_link_libraries(sim_testing INTERFACE $<LINK_ONLY:retick_render>)

# The yardstick of the water benchmarks gets the best that the compiler can do for it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(systems/water/testing/flat_pipes.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=x86-64-v3")
endif()

# Packing pairs of 128-bit products into vectors sends them through the stack, which slows the bodies' hot loops. So
# does GCC's regrouping and hoisting of them.
set(hot_options -O3 -fno-tree-vectorize -fno-tree-slp-vectorize)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND hot_options -fno-tree-reassoc -fno-tree-pre)
endif()
set_source_files_properties(systems/bodies/collide.cpp systems/bodies/lane_rows.cpp systems/bodies/load_path.cpp
                            systems/bodies/solver.cpp systems/bodies/touch.cpp PROPERTIES COMPILE_OPTIONS
                            "$<$<CONFIG:Release>:${hot_options}>")
set_source_files_properties(systems/bodies/soft_step.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>")

if(RETICK_FUZZ)
  # The fuzzer is guided by the code that reads files. Tracing the physics too would slow every scenario several times.
  get_target_property(physics retick_sim SOURCES)
  list(FILTER physics INCLUDE REGEX "(^|/sim_)(systems|space|engine[/_](math|state))[/_]")
  list(FILTER physics EXCLUDE REGEX "learning_sources")
  set_property(SOURCE ${physics} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
