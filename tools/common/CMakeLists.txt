add_library(gcnc_tools_common STATIC args.c compile_flags.c crash.c file.c file_text.c
  file_write.c filter.c jobs.c json.c libraries.c)
target_link_libraries(gcnc_tools_common PUBLIC gcnc_internal Threads::Threads)

add_library(gcnc_tools_spirv STATIC glsl.c glsl_flags.c glsl_limits.c glsl_mend.c opencl_c.c spirv.c
  validator_cost.c)
target_link_libraries(gcnc_tools_spirv PUBLIC gcnc_tools_common PRIVATE gcnc_shaderc)

find_package(Vulkan 1.3 QUIET)
if(Vulkan_FOUND)
  add_library(gcnc_tools_vulkan STATIC vulkan.c)
  target_compile_definitions(gcnc_tools_vulkan INTERFACE GCNC_HAVE_VULKAN)
  target_link_libraries(gcnc_tools_vulkan PUBLIC gcnc_tools_common Vulkan::Vulkan)
else()
  message(STATUS "No Vulkan 1.3 headers: leaving out gcnc-bench and gcnc-run --device=vulkan")
endif()
