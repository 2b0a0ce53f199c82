cmake_minimum_required(VERSION 3.25)
project(beavers LANGUAGES CXX)

find_package(retick 0.1 REQUIRED)

add_executable(beavers beavers.cpp)
target_link_libraries(beavers PRIVATE retick::retick)
retick_embed(beavers beaver_files beavers.toml)
