if(RETICK_VULKAN)
  retick_library(render EXCLUDE "no_vulkan")
else()
  retick_library(render EXCLUDE "vulkan_gpu|known_answer|_(test|bench)\\.cpp$")
endif()
target_link_libraries(retick_render PUBLIC retick::sim PRIVATE fmt::fmt PkgConfig::stb PkgConfig::xxhash)
if(NOT RETICK_VULKAN)
  return()
endif()

if(TARGET render_tests)
  target_link_libraries(render_tests PRIVATE sim_testing)
endif()

# The loader is opened at run time, so the program also starts on a machine without one.
target_link_libraries(retick_render PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})

file(GLOB kernels CONFIGURE_DEPENDS shaders/*.comp hex/*.comp)
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  set(spirv ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  add_custom_command(
    OUTPUT ${spirv}
    COMMAND Vulkan::glslc -O -Werror -I${PROJECT_SOURCE_DIR} --target-env=vulkan1.0 -MD -MF ${spirv}.d -o ${spirv} ${kernel}
    DEPENDS ${kernel}
    DEPFILE ${spirv}.d
    COMMENT "Compiling shader ${name}"
    VERBATIM)
  list(APPEND spirv_files ${spirv})
endforeach()
retick_embed(retick_render shader_files ${spirv_files})
