# Each library is every .cpp file under its folder, less the files that are named for another job:
#   *_test.cpp and testing/   the program <name>_tests
#   *_bench.cpp               the program <name>_bench, built on request
#   *_fuzz.cpp                a libFuzzer target each
#   main.cpp                  a program's entry point

if(RETICK_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()
if(RETICK_BENCHMARKS)
  find_package(benchmark REQUIRED)
endif()

# retick_library(<name> [EXCLUDE <regex>]) makes retick::<name> with its test and benchmark programs.
function(retick_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCLUDE)
    list(FILTER files EXCLUDE REGEX "${arg_EXCLUDE}")
  endif()
  foreach(group sources tests support benchmarks)
    set(${group} ${files})
  endforeach()
  list(FILTER sources EXCLUDE REGEX "_(test|bench|fuzz)\\.cpp$|(^|/)testing/|(^|/)main\\.cpp$")
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER support INCLUDE REGEX "(^|/)testing/")
  list(FILTER support EXCLUDE REGEX "_(test|bench|fuzz)\\.cpp$|(^|/)main\\.cpp$")
  list(FILTER benchmarks INCLUDE REGEX "_bench\\.cpp$")

  add_library(retick_${name} STATIC ${sources})
  add_library(retick::${name} ALIAS retick_${name})
  target_include_directories(retick_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(retick_${name} PUBLIC cxx_std_20)

  # What tests and benchmarks share: helpers, plain reference versions, third-party headers.
  if(support)
    add_library(${name}_testing STATIC EXCLUDE_FROM_ALL ${support})
    target_link_libraries(${name}_testing PUBLIC retick_${name} $<TARGET_PROPERTY:retick_${name},LINK_LIBRARIES>)
  else()
    add_library(${name}_testing INTERFACE)
    target_link_libraries(${name}_testing INTERFACE retick_${name} $<TARGET_PROPERTY:retick_${name},LINK_LIBRARIES>)
  endif()

  if(RETICK_TESTS AND tests)
    add_executable(${name}_tests ${tests})
    # Test bodies are mostly assertion macros, which take long to optimise and gain nothing by it.
    target_compile_options(${name}_tests PRIVATE -O0)
    target_link_libraries(${name}_tests PRIVATE ${name}_testing GTest::gmock GTest::gtest_main rapidcheck)
    add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
  if(RETICK_BENCHMARKS AND benchmarks)
    add_executable(${name}_bench EXCLUDE_FROM_ALL ${benchmarks})
    target_link_libraries(${name}_bench PRIVATE ${name}_testing benchmark::benchmark_main)
  endif()
endfunction()
