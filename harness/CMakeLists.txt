find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

retick_library(harness)
target_link_libraries(retick_harness PUBLIC retick::sim PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
                                                                PkgConfig::xxhash PkgConfig::zstd)
