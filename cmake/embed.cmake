# retick_embed(<target> <function> [BASE <folder>] <file>...) compiles files into a target, so that the program needs
# none of them. It defines `std::span<const EmbeddedFile> retick::<function>()`, which the target's sources get with
# `#include "<function>.hpp"`. Relative paths start from BASE, by default the current source folder, and are the files'
# names. This file is installed.

if(CMAKE_SCRIPT_MODE_FILE)
  set(arrays "")
  set(entries "")
  set(index 0)
  string(REPLACE "|" ";" files "${FILES}")
  foreach(name IN LISTS files)
    get_filename_component(path "${name}" ABSOLUTE BASE_DIR "${BASE}")
    if(IS_ABSOLUTE "${name}")
      get_filename_component(name "${path}" NAME)
    endif()
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "alignas(4) const unsigned char file_${index}[] = {${bytes}0};\n")
    string(APPEND entries "    {R\"(${name})\", {file_${index}, sizeof(file_${index}) - 1}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  file(WRITE "${OUTPUT}" "#include \"sim/engine/data/embedded.hpp\"\nnamespace retick {\nnamespace {\n${arrays}"
                         "const EmbeddedFile embedded_files[] = {\n${entries}};\n}\n"
                         "std::span<const EmbeddedFile> ${FUNCTION}() { return embedded_files; }\n}\n")
  return()
endif()

function(retick_embed target function)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "BASE" "")
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "retick_embed(${target} ${function}) names no file")
  endif()
  if(NOT arg_BASE)
    set(arg_BASE .)
  endif()
  get_filename_component(base "${arg_BASE}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
  set(paths "")
  foreach(name IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(path "${name}" ABSOLUTE BASE_DIR "${base}")
    list(APPEND paths "${path}")
  endforeach()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded)
  file(CONFIGURE OUTPUT ${folder}/${function}.hpp CONTENT [[
#pragma once
#include "sim/engine/data/embedded.hpp"
namespace retick {
std::span<const EmbeddedFile> ${function}();
}
]])
  list(JOIN arg_UNPARSED_ARGUMENTS "|" files)
  add_custom_command(
    OUTPUT ${folder}/${function}.cpp
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${folder}/${function}.cpp -DBASE=${base} -DFILES=${files}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${function}"
    VERBATIM)
  target_sources(${target} PRIVATE ${folder}/${function}.cpp)
  # Retick's own libraries declare these functions themselves, so that their sources can be read without a build.
  if(NOT target MATCHES "^retick_(sim|render|harness)$")
    target_include_directories(${target} PRIVATE ${folder})
  endif()
endfunction()
