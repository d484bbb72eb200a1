add_library(gcnc_amber STATIC amber_buffer.c amber_command.c amber_format.c amber_graphics.c
  amber_parse.c amber_pipeline.c amber_sampler.c amber_scanner.c amber_struct.c amber_value.c)
target_link_libraries(gcnc_amber PUBLIC gcnc_tools_spirv gcnc_sim_internal)

add_library(gcnc_session STATIC device_sim.c expect.c framebuffer.c launch.c launch_draw.c
  launch_images.c launch_kernel.c png.c printf_buffer.c line_profile.c session.c shader.c)
target_link_libraries(gcnc_session PUBLIC gcnc_amber)

gcnc_tool(gcnc-run bisect.c device_ir.c kernel_ir.c main.c opencl_images.c opencl_parse.c
  opencl_program.c opencl_run.c)
target_link_libraries(gcnc-run-tool PRIVATE gcnc_session gcnc_interp)

if(TARGET gcnc_tools_vulkan)
  target_sources(gcnc-run-tool PRIVATE device_vulkan.c vulkan_draw.c vulkan_gpu.c vulkan_images.c)
  target_link_libraries(gcnc-run-tool PRIVATE gcnc_tools_vulkan)
endif()
