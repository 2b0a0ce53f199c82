cmake_minimum_required(VERSION 3.25)
project(tumble LANGUAGES CXX)

find_package(retick-game REQUIRED)
find_package(Jolt CONFIG REQUIRED)
# In a Release build Jolt's package turns on its profiler and debug renderer, which conda-forge's library lacks.
get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
list(FILTER definitions EXCLUDE REGEX "JPH_DEBUG_RENDERER|JPH_PROFILE_ENABLED|NDEBUG")
set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")

add_executable(tumble tumble.cpp)
target_compile_features(tumble PRIVATE cxx_std_17)
target_link_libraries(tumble PRIVATE retick::game Jolt::Jolt)
