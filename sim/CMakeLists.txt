retick_library(sim)
target_link_libraries(retick_sim PRIVATE fmt::fmt hwy::hwy TBB::tbb tomlplusplus::tomlplusplus PkgConfig::xxhash
                                         retick::openvdb)

file(GLOB data_files CONFIGURE_DEPENDS data/*.toml)
retick_embed(retick_sim built_in_data_files ${data_files})

# The yardstick of the water benchmarks gets the best that the compiler can do for it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(water/testing/flat_pipes.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=x86-64-v3")
endif()
