gcnc_tool(gcnc command.c format_names.c hlsl_registers.c input.c language.c
  main.c output.c pipeline.c stats.c unit.c unit_linked.c)
target_link_libraries(gcnc-tool PRIVATE gcnc_report gcnc_tools_spirv)
