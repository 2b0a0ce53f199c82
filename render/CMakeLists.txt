if(RETICK_VULKAN)
  retick_library(render EXCLUDE "no_vulkan")
else()
  retick_library(render EXCLUDE "vulkan_gpu|known_answer|_(test|bench)\\.cpp$")
endif()
target_link_libraries(retick_render PUBLIC retick::sim PRIVATE fmt::fmt PkgConfig::stb PkgConfig::xxhash retick::png)
if(NOT RETICK_VULKAN)
  return()
endif()

if(TARGET render_tests)
  target_link_libraries(render_tests PRIVATE sim_testing)
endif()

# The loader is opened at run time, so the program also starts on a machine without one.
target_link_libraries(retick_render PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})

function(retick_compile_shader kernel file)
  set(spirv ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(
    OUTPUT ${spirv}
    COMMAND Vulkan::glslc -O -Werror ${ARGN} -I${PROJECT_SOURCE_DIR} --target-env=vulkan1.0 -MD -MF ${spirv}.d -o ${spirv} ${kernel}
    DEPENDS ${kernel}
    DEPFILE ${spirv}.d
    COMMENT "Compiling shader ${file}"
    VERBATIM)
  set(spirv_files ${spirv_files} ${spirv} PARENT_SCOPE)
endfunction()

file(GLOB kernels CONFIGURE_DEPENDS shaders/*.comp hex/*.comp)
foreach(kernel IN LISTS kernels)
  get_filename_component(name ${kernel} NAME_WE)
  retick_compile_shader(${kernel} ${name}.spv)
  # See shaders/buffers.glsl.
  if(NOT name MATCHES "^(hex|known_answer)$")
    retick_compile_shader(${kernel} ${name}.texels.spv -DBY_TEXELS)
  endif()
endforeach()
retick_embed(retick_render shader_files ${spirv_files})
