# Language level, warnings, and the tools that make a rebuild quick.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports an overlap inside std::string's operator+ that cannot happen (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It fires on any look-up that is given a temporary name and returns a reference.
  add_compile_options(-Wno-dangling-reference)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC takes a source file that is compiled with the rest of its folder for a header.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Clang reports a deprecated call inside libstdc++ 12's own stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
  include_directories(SYSTEM ${CMAKE_CURRENT_LIST_DIR}/shims)
endif()
if(RETICK_WERROR)
  add_compile_options(-Werror)
endif()

if(RETICK_SANITIZE)
  # vptr and function are the dearest of UBSan's checks to compile, and ASan finds most of what they would.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  # Without the checkout's path in their debug information, objects can be shared between clones.
  add_compile_options(${sanitizers} -fno-omit-frame-pointer -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.)
  add_link_options(${sanitizers})
endif()
if(RETICK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# To name the line of a write, `bisect` needs line tables, every caller on the stack, and no instruction that stands for
# two lines. These are for all code that holds systems. In DWARF 5, the addr2line of binutils 2.40 names the wrong file
# for some lines.
set(retick_line_options -gdwarf-4 -fno-optimize-sibling-calls)
foreach(merging crossjumping tree-tail-merge ipa-icf)
  list(APPEND retick_line_options $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-${merging}>)
endforeach()
function(retick_add_line_tables target)
  target_compile_options(${target} PRIVATE ${retick_line_options})
  if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-g")
    # -g1 is line tables alone. Without the checkout's path in them, objects can be shared between clones.
    set(has_none $<NOT:$<CONFIG:Debug,RelWithDebInfo>>)
    target_compile_options(${target} PRIVATE $<${has_none}:-g1> $<${has_none}:-fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.>)
  endif()
endfunction()

find_program(RETICK_CCACHE ccache)
if(RETICK_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Paths relative to the checkout let every clone and every revision share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${RETICK_CCACHE})
endif()

find_program(RETICK_MOLD mold)
if(RETICK_MOLD AND NOT CMAKE_CROSSCOMPILING)
  add_link_options(-fuse-ld=mold)
endif()
