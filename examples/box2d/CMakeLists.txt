cmake_minimum_required(VERSION 3.25)
project(crates LANGUAGES CXX)

find_package(retick-game REQUIRED)
find_package(box2d 2.4 REQUIRED)
add_executable(crates crates.cpp)
target_compile_features(crates PRIVATE cxx_std_17)
target_link_libraries(crates PRIVATE retick::game box2d::box2d)
