# `cpack -G TGZ`: a folder that runs wherever it is unpacked. It is the component `archive`, which nothing else installs.

# Packing writes the archive's search path over this one, which finds nothing and only holds the room. It is an RPATH,
# as a RUNPATH would not serve the libraries' own libraries.
string(REPEAT "-" 120 room)
target_link_options(retick PRIVATE "LINKER:--disable-new-dtags,-rpath,/dev/null/${room}")

set(in_archive COMPONENT archive EXCLUDE_FROM_ALL)
install(TARGETS retick RUNTIME DESTINATION bin ${in_archive})
install(PROGRAMS tools/slurm DESTINATION bin RENAME retick-slurm ${in_archive})
install(PROGRAMS tools/git-bisect-step DESTINATION bin RENAME retick-git-bisect-step ${in_archive})
install(FILES tools/blender_scene.py DESTINATION share/retick ${in_archive})
install(DIRECTORY docs golden scenarios DESTINATION . ${in_archive})
install(FILES README.md CHANGELOG.md DESTINATION . ${in_archive})
install(CODE "set(vulkan_loader \"${Vulkan_LIBRARY}\")
              set(architecture \"${CMAKE_LIBRARY_ARCHITECTURE}\")" ${in_archive})
install(SCRIPT cmake/bundle_libraries.cmake ${in_archive})

set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackGenerators.cmake)
file(WRITE ${CPACK_PROJECT_CONFIG_FILE} "if(CPACK_GENERATOR STREQUAL TGZ)
  set(CPACK_INSTALL_CMAKE_PROJECTS \"${PROJECT_BINARY_DIR};${PROJECT_NAME};archive;/\")
endif()
")
