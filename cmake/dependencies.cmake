# The libraries that Retick links. An installed Retick reads this file too, with the options that it was built with.
find_package(PkgConfig REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(xxhash REQUIRED QUIET IMPORTED_TARGET GLOBAL libxxhash)
pkg_check_modules(zstd REQUIRED QUIET IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(stb REQUIRED QUIET IMPORTED_TARGET GLOBAL stb)

# OpenVDB's own find module wants all of Boost and Imath, of which we use nothing.
if(NOT TARGET retick::openvdb)
  find_library(RETICK_OPENVDB openvdb REQUIRED)
  add_library(retick::openvdb UNKNOWN IMPORTED GLOBAL)
  set_target_properties(retick::openvdb PROPERTIES IMPORTED_LOCATION ${RETICK_OPENVDB})
endif()

# ENet has no CMake package, so retick_find_for cannot look for it.
if(RETICK_ENET)
  pkg_check_modules(enet QUIET IMPORTED_TARGET GLOBAL libenet)
  if(NOT enet_FOUND AND RETICK_ENET STREQUAL "AUTO")
    message(STATUS "RETICK_ENET is off, as ENet is not installed")
    set(RETICK_ENET OFF)
  elseif(NOT enet_FOUND)
    message(FATAL_ERROR "ENet is not installed; install libenet-dev, or set RETICK_ENET to OFF")
  endif()
endif()

if(RETICK_VULKAN)
  find_package(Vulkan REQUIRED COMPONENTS glslc)
endif()
