cmake_minimum_required(VERSION 3.25)
project(moss LANGUAGES CXX)

set(RETICK_GIT_URL "" CACHE STRING "Build Retick from this repository, in place of an installed one")
if(RETICK_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(retick GIT_REPOSITORY ${RETICK_GIT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(retick)
else()
  find_package(retick 0.1 REQUIRED)
endif()

add_executable(moss moss.cpp)
target_link_libraries(moss PRIVATE retick::retick)
