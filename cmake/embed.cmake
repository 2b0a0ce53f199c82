# retick_embed(<target> <function> <file>...) compiles files into a target, so that the program needs none of them.
# It defines `std::span<const EmbeddedFile> retick::<function>()`; see sim/engine/data/embedded.hpp.

if(CMAKE_SCRIPT_MODE_FILE)
  set(arrays "")
  set(entries "")
  set(index 0)
  string(REPLACE "|" ";" files "${FILES}")
  foreach(path IN LISTS files)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    get_filename_component(name ${path} NAME)
    string(APPEND arrays "alignas(4) const unsigned char file_${index}[] = {${bytes}0};\n")
    string(APPEND entries "    {\"${name}\", {file_${index}, sizeof(file_${index}) - 1}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  file(WRITE ${OUTPUT} "#include \"sim/engine/data/embedded.hpp\"\nnamespace retick {\nnamespace {\n${arrays}"
                       "const EmbeddedFile files[] = {\n${entries}};\n}\n"
                       "std::span<const EmbeddedFile> ${FUNCTION}() { return files; }\n}\n")
  return()
endif()

function(retick_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  list(JOIN ARGN "|" files)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${output} -DFILES=${files} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${function}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
