gcnc_tool(gcnc command.c format_names.c hlsl_registers.c input.c language.c
  main.c output.c pipeline.c stats.c)
target_link_libraries(gcnc-tool PRIVATE gcnc_tools_spirv)
