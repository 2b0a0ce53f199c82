# Each library is every .cpp file under its folder, less the files that are named for another job:
#   *_test.cpp and testing/   the program <name>_tests
#   *_bench.cpp               the program <name>_bench, built on request
#   *_fuzz.cpp                a libFuzzer target each
#   main.cpp                  a program's entry point

# Finds the packages that an ON, OFF or AUTO option needs. Under AUTO, a missing one turns the option off for this run.
macro(retick_find_for option)
  foreach(package ${ARGN})
    if(${option} STREQUAL "AUTO")
      find_package(${package} CONFIG QUIET)
      if(NOT ${package}_FOUND)
        message(STATUS "${option} is off, as ${package} is not installed")
        set(${option} OFF)
      endif()
    elseif(${option})
      find_package(${package} CONFIG REQUIRED)
    endif()
  endforeach()
endmacro()

retick_find_for(RETICK_TESTS GTest rapidcheck)
retick_find_for(RETICK_BENCHMARKS benchmark)
if(RETICK_TESTS)
  enable_testing()
endif()

# Every benchmark program and fuzz target. None is part of `all`.
add_custom_target(retick_extras)
# For ci/fuzz: each target's name, and the folder of its seeds.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/fuzzers.txt
     CONTENT "$<JOIN:$<TARGET_PROPERTY:retick_extras,FUZZERS>,\n>\n")

# Without libFuzzer a fuzz target cannot be linked, but it is still compiled so that it cannot rot.
function(retick_fuzzer source library)
  get_filename_component(target ${source} NAME_WE)
  if(RETICK_FUZZ)
    add_executable(${target} EXCLUDE_FROM_ALL ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
    target_compile_options(${target} PRIVATE -O0)
  endif()
  target_link_libraries(${target} PRIVATE ${library})
  add_dependencies(retick_extras ${target})
  string(REGEX REPLACE "_fuzz$" "" name ${target})
  string(REGEX REPLACE "_fuzz\\.cpp$" "_corpus" corpus ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  set_property(TARGET retick_extras APPEND PROPERTY FUZZERS "${name} ${corpus}")
endfunction()

# Most of a small file's build goes on headers and templates that its neighbours need too, so each folder is compiled as
# one unit. This replaces the files in the list named `group` by such units, but for those that match `apart`. CMake's own
# unity builds include by absolute path, which would keep clones from sharing a compiler cache.
function(retick_join_folders group apart)
  file(RELATIVE_PATH library ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(units "")
  set(folders "")
  foreach(file IN LISTS ${group})
    if(apart AND file MATCHES "${apart}")
      list(APPEND units ${file})
    else()
      get_filename_component(folder ${library}/${file} DIRECTORY)
      string(MAKE_C_IDENTIFIER ${folder}_${group} folder)
      list(APPEND folders ${folder})
      string(APPEND text_of_${folder} "#include \"${library}/${file}\"\n")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    # Its place is part of the cache's key, so it is the same when Retick is part of another project.
    set(unit ${CMAKE_BINARY_DIR}/retick_units/${folder}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${text_of_${folder}}")
    list(APPEND units ${unit})
  endforeach()
  set(${group} ${units} PARENT_SCOPE)
endfunction()

# retick_library(<name> [EXCLUDE <regex>] [APART <regex>]) makes retick::<name> with its test and benchmark programs.
# A file is compiled APART from its folder when it has flags of its own, or macros that others must not see.
function(retick_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE;APART" "")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCLUDE)
    list(FILTER files EXCLUDE REGEX "${arg_EXCLUDE}")
  endif()
  foreach(group sources tests support benchmarks fuzzers)
    set(${group} ${files})
  endforeach()
  list(FILTER sources EXCLUDE REGEX "_(test|bench|fuzz)\\.cpp$|(^|/)testing/|(^|/)main\\.cpp$")
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER support INCLUDE REGEX "(^|/)testing/")
  list(FILTER support EXCLUDE REGEX "_(test|bench|fuzz)\\.cpp$|(^|/)main\\.cpp$")
  list(FILTER benchmarks INCLUDE REGEX "_bench\\.cpp$")
  list(FILTER fuzzers INCLUDE REGEX "_fuzz\\.cpp$")
  foreach(group sources tests support benchmarks)
    set(files_of_${group} ${${group}})
    retick_join_folders(${group} "${arg_APART}")
  endforeach()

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

  # Nothing builds this. It gives each file a command of its own, for clang-tidy and for editors.
  add_library(${name}_each_file OBJECT EXCLUDE_FROM_ALL ${files_of_sources} ${files_of_support})
  target_link_libraries(${name}_each_file PRIVATE ${name}_testing)

  if(RETICK_TESTS AND tests)
    target_sources(${name}_each_file PRIVATE ${files_of_tests})
    add_executable(${name}_tests ${tests})
    # Test bodies are mostly assertion macros, which take long to optimise and gain nothing by it.
    target_compile_options(${name}_tests PRIVATE -O0 $<$<BOOL:${RETICK_FUZZ}>:-fno-sanitize=fuzzer-no-link>)
    target_link_libraries(${name}_tests PRIVATE ${name}_testing GTest::gmock GTest::gtest_main rapidcheck)
    # In halves, so that the longest program does not leave a core idle.
    foreach(half 0 1)
      add_test(NAME ${name}_${half} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
      set_tests_properties(${name}_${half} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${half}")
    endforeach()
  endif()
  if(RETICK_BENCHMARKS AND benchmarks)
    target_sources(${name}_each_file PRIVATE ${files_of_benchmarks})
    add_executable(${name}_bench EXCLUDE_FROM_ALL ${benchmarks})
    target_link_libraries(${name}_bench PRIVATE ${name}_testing benchmark::benchmark_main)
    add_dependencies(retick_extras ${name}_bench)
  endif()
  foreach(fuzzer IN LISTS fuzzers)
    retick_fuzzer(${fuzzer} ${name}_testing)
  endforeach()
endfunction()
