# retick::game, the shared library that an outside game links. harness/CMakeLists.txt includes this.
#
# It is the store, the hash and the replay writer of the harness, compiled again to stand alone. The linker drops what
# nothing exported can reach, which is all that would need ICU, and refuses any other symbol that is missing.
include(GNUInstallDirs)

file(GLOB game_library CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} game/*.cpp game/library/*.cpp)
list(FILTER game_library EXCLUDE REGEX "_(test|bench|fuzz)\\.cpp$")
foreach(file
        io/console io/draft io/files io/guard io/names io/quoting io/signals
        replay/blocks replay/codec replay/field_packs replay/recorder replay/records replay/replay_file replay/state_codec)
  list(APPEND game_library ${file}.cpp)
endforeach()
foreach(file
        error math/decimal data/assets data/checker data/parameter data/text data/value
        state/columns state/field state/hash state/heap_memory state/history state/layout state/snapshot state/state)
  list(APPEND game_library ../sim/engine/${file}.cpp)
endforeach()
retick_join_folders(game_library "")

add_library(retick_game SHARED ${game_library})
add_library(retick::game ALIAS retick_game)
set_target_properties(retick_game PROPERTIES
  OUTPUT_NAME retick-game EXPORT_NAME game VERSION ${PROJECT_VERSION} SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/game/library/exports.map)
target_include_directories(retick_game PRIVATE ${PROJECT_SOURCE_DIR}
                           INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_options(retick_game PRIVATE -ffunction-sections -fdata-sections)
target_link_libraries(retick_game PRIVATE fmt::fmt PkgConfig::xxhash PkgConfig::zstd)
target_link_options(retick_game PRIVATE LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/game/library/exports.map)
if(NOT RETICK_SANITIZE AND NOT RETICK_FUZZ)
  # A sanitizer's symbols come from the program.
  target_link_options(retick_game PRIVATE LINKER:--no-undefined)
endif()

# For clang-tidy and editors, as in retick_library.
file(GLOB library_files game/library/*.cpp)
target_sources(harness_each_file PRIVATE ${library_files})

# retick_game_pc(<file> <prefix> <libdir> <includedir>) writes a pkg-config file. Its run path lets a game start from any prefix.
function(retick_game_pc file prefix libdir includedir)
  file(CONFIGURE OUTPUT ${file} @ONLY CONTENT [[
prefix=@prefix@
libdir=@libdir@
includedir=@includedir@

Name: retick-game
Description: Hashes, records and tests a game of your own
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -Wl,-rpath,${libdir} -lretick-game
]])
endfunction()

# With PKG_CONFIG_PATH=build, a game links the library where it was built.
retick_game_pc(${PROJECT_BINARY_DIR}/retick-game.pc ${PROJECT_BINARY_DIR} ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/api)
add_dependencies(retick retick_game)
if(TARGET harness_bench)
  target_link_libraries(harness_bench PRIVATE retick::game)
  target_link_libraries(harness_each_file PRIVATE retick::game)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

file(RELATIVE_PATH up /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
string(REGEX REPLACE "/$" "" up ${up})
retick_game_pc(${PROJECT_BINARY_DIR}/installed/retick-game.pc "\${pcfiledir}/${up}" "\${pcfiledir}/.."
               "\${prefix}/${CMAKE_INSTALL_INCLUDEDIR}")
# The component installs without the harness. Its CMake package needs none of the harness's libraries.
install(TARGETS retick_game EXPORT retick-game COMPONENT game)
install(FILES ${PROJECT_SOURCE_DIR}/api/retick/game.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/retick COMPONENT game)
install(FILES ${PROJECT_BINARY_DIR}/installed/retick-game.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT game)
install(EXPORT retick-game NAMESPACE retick:: FILE retick-gameConfig.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/retick-game COMPONENT game)

# Each example is a project of its own (see ci/games). Here the one in Box2D is compiled for the warnings and the linters.
find_package(box2d 2.4 QUIET)
if(box2d_FOUND)
  add_library(box2d_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/box2d/crates.cpp)
  target_link_libraries(box2d_example PRIVATE retick::game box2d::box2d)
  add_dependencies(retick_extras box2d_example)
endif()
