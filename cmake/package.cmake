# retick::retick, which a program with systems of its own links; and `cmake --install` and `cpack`.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The public headers are those that <retick.hpp> includes, however indirectly. Users may depend on them for ever.
# Beside them goes one.hpp, whose one name is too common to give to every program.
set(public_headers sim/engine/math/one.hpp)
set(unread api/retick.hpp)
while(unread)
  list(POP_FRONT unread header)
  file(STRINGS ${PROJECT_SOURCE_DIR}/${header} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
  list(REMOVE_ITEM includes ${public_headers} "")
  list(APPEND public_headers ${includes})
  list(APPEND unread ${includes})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endwhile()

add_library(retick_api INTERFACE)
add_library(retick::retick ALIAS retick_api)
set_target_properties(retick_api PROPERTIES EXPORT_NAME retick)
target_link_libraries(retick_api INTERFACE retick_harness)
# -gdwarf-4 implies -g. It is not cut down to -g1, which would take the place of a program's own level.
target_compile_options(retick_api INTERFACE ${retick_line_options})
target_include_directories(retick_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/retick>)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Each example is a project of its own (see ci/package). Here they are built for the warnings and the linters.
add_library(moss_example OBJECT EXCLUDE_FROM_ALL examples/moss/moss.cpp)
target_link_libraries(moss_example PRIVATE retick::retick)
add_executable(beavers EXCLUDE_FROM_ALL examples/beavers/beavers.cpp)
target_link_libraries(beavers PRIVATE retick::retick)
retick_embed(beavers beaver_files BASE examples/beavers beavers.toml)
add_library(common_names OBJECT EXCLUDE_FROM_ALL api/common_names.cpp)
target_link_libraries(common_names PRIVATE retick::retick)
add_dependencies(retick_extras moss_example beavers common_names)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/retick)
install(TARGETS retick)
install(PROGRAMS tools/slurm TYPE BIN RENAME retick-slurm)
install(PROGRAMS tools/git-bisect-step TYPE BIN RENAME retick-git-bisect-step)
install(FILES tools/blender_scene.py DESTINATION ${CMAKE_INSTALL_DATADIR}/retick)
install(TARGETS retick_api retick_harness retick_render retick_sim EXPORT retick)
install(EXPORT retick NAMESPACE retick:: FILE retickTargets.cmake DESTINATION ${config_folder})
install(FILES api/retick.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/retick)
foreach(header IN LISTS public_headers)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/retick/${folder})
endforeach()
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

configure_file(cmake/retickConfig.cmake.in retickConfig.cmake @ONLY)
write_basic_package_version_file(retickConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/dependencies.cmake cmake/embed.cmake ${PROJECT_BINARY_DIR}/retickConfig.cmake
              ${PROJECT_BINARY_DIR}/retickConfigVersion.cmake DESTINATION ${config_folder})

include(cmake/archive.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Retick project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Deterministic voxel world simulation and its test harness")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The Vulkan loader is opened at run time, and hashes can be checked without it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "binutils, ffmpeg")
include(CPack)
