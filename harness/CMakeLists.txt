# An optional library has files that use it, and one that stands in for them.
if(RETICK_DRACO)
  set(left_out "no_draco")
else()
  set(left_out "import/draco")
endif()
if(RETICK_ENET)
  string(APPEND left_out "|no_enet")
else()
  string(APPEND left_out "|net/(enet_transport|secure_transport|channel|live_)")
endif()
if(RETICK_VIEWER)
  string(APPEND left_out "|viewer/no_window")
else()
  string(APPEND left_out "|viewer/sdl_")
endif()
retick_library(harness EXCLUDE "${left_out}|game/library/" APART "build_info|cli/parser\\.|/vdb\\.|import/(draco|texture)\\.|viewer/(sdl_|module_test)")
if(RETICK_DRACO)
  target_link_libraries(retick_harness PRIVATE retick::draco)
endif()
if(RETICK_ENET)
  target_link_libraries(retick_harness PRIVATE PkgConfig::lockstep)
endif()
target_link_libraries(retick_harness PUBLIC retick::render retick::sim PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                                                                PkgConfig::xxhash PkgConfig::zstd TBB::tbb retick::openvdb
                                                                PkgConfig::icu PkgConfig::minizip PkgConfig::stb pugixml::pugixml)
target_link_libraries(retick_harness PRIVATE retick::tinyexr)
set_source_files_properties(
  run/build_info.cpp PROPERTIES COMPILE_DEFINITIONS
  "RETICK_VERSION=\"${PROJECT_VERSION}\";RETICK_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\";RETICK_PROCESSOR=\"${CMAKE_SYSTEM_PROCESSOR}\"")
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(cli/parser.cpp PROPERTIES COMPILE_OPTIONS -O0)
# A mesh must give the same voxels on every machine, so no multiplication is fused with an addition.
set_source_files_properties(${CMAKE_BINARY_DIR}/retick_units/harness_import_sources.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# So must a damaged image, for which stb_image reads a palette that it never filled.
set_source_files_properties(import/texture.cpp PROPERTIES COMPILE_OPTIONS -ftrivial-auto-var-init=zero)
# OpenVDB's headers would otherwise need Imath's library, for half floats that we never write.
set_source_files_properties(export/vdb.cpp import/vdb.cpp PROPERTIES COMPILE_DEFINITIONS IMATH_HALF_NO_LOOKUP_TABLE)

if(RETICK_VIEWER)
  # Only the window's own files see SDL and Dear ImGui.
  file(GLOB window_files viewer/sdl_*.cpp)
  # Naming one of the compiler's own folders would put it before libstdc++'s, whose #include_next then finds nothing.
  list(REMOVE_ITEM window_INCLUDE_DIRS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM window_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE window_includes)
  set_source_files_properties(${window_files} PROPERTIES COMPILE_OPTIONS "${window_includes}")
  target_link_libraries(retick_harness INTERFACE $<LINK_ONLY:PkgConfig::window>)
endif()

file(GLOB starter_files CONFIGURE_DEPENDS cli/starter/*)
retick_embed(retick_harness starter_files ${starter_files})
file(GLOB page_files CONFIGURE_DEPENDS report/page/*)
retick_embed(retick_harness report_page_files ${page_files})

add_executable(retick cli/main.cpp)
target_link_libraries(retick PRIVATE retick::harness)
if(RETICK_OPTIMISE_SIM_ONLY)
  # The linker keeps the first copy of each inline function, which must be the simulation's and not an unoptimised one.
  target_link_options(retick PRIVATE LINKER:--whole-archive,$<TARGET_FILE:retick_sim>,--no-whole-archive)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/game.cmake)

if(TARGET harness_tests)
  retick_add_line_tables(harness_testing)
  add_executable(retick_buggy testing/main.cpp)
  target_link_libraries(retick_buggy PRIVATE harness_testing)
  add_dependencies(harness_tests retick retick_buggy)
endif()
if(TARGET harness_bench)
  add_dependencies(harness_bench retick)
  if(TARGET retick_buggy)
    add_dependencies(harness_bench retick_buggy)
  endif()
endif()
