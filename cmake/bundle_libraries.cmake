# Copies the libraries of an installed bin/retick beside it, and has it look for them there. See archive.cmake.
#
# The machine's Vulkan driver is loaded into the same process, and a process has one library of each name. So those
# that a driver may need too go to lib/spare, which comes after the machine's own: a newer driver would fail with our
# older copies. The C and C++ runtimes are always the machine's.
cmake_policy(VERSION 3.25)
set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
set(runtimes "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\\+\\+)\\.so")
set(ours "^lib(openvdb|tbb|boost|blosc|snappy|log4cplus|Imath|fmt|hwy|toml|pugixml|minizip|stb|tinyexr|draco|enet|sodium|icu|xxhash)")

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${folder}/bin/retick RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES ${runtimes})
# It is opened at run time.
if(EXISTS "${vulkan_loader}.1")
  list(APPEND libraries ${vulkan_loader}.1)
endif()

find_program(dpkg_query dpkg-query)
foreach(library IN LISTS libraries)
  get_filename_component(name ${library} NAME)
  file(REAL_PATH ${library} real)
  set(to ${folder}/lib/spare)
  if(name MATCHES "${ours}")
    set(to ${folder}/lib)
  endif()
  file(MAKE_DIRECTORY ${to} ${folder}/licences)
  file(COPY_FILE ${real} ${to}/${name})
  # A library with a search path of its own would ignore the program's.
  file(RPATH_REMOVE FILE ${to}/${name})

  get_filename_component(real_name ${real} NAME)
  execute_process(COMMAND ${dpkg_query} --search "*/${real_name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${folder}/licences/${package})
  endif()
endforeach()

file(RPATH_SET FILE ${folder}/bin/retick
     NEW_RPATH "$ORIGIN/../lib:/usr/lib/${architecture}:/lib/${architecture}:/usr/lib64:$ORIGIN/../lib/spare")
