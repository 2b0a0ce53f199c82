find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
find_library(RETICK_OPENVDB openvdb REQUIRED)

retick_library(sim)
target_link_libraries(retick_sim PRIVATE fmt::fmt hwy::hwy TBB::tbb tomlplusplus::tomlplusplus PkgConfig::xxhash
                                         ${RETICK_OPENVDB})

file(GLOB data_files CONFIGURE_DEPENDS data/*.toml)
retick_embed(retick_sim built_in_data_files ${data_files})
