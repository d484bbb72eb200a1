gcnc_tool(gcnc command.c format_names.c hlsl_registers.c input.c language.c
  main.c output.c pipeline.c report.c stats.c unit.c unit_linked.c)
target_link_libraries(gcnc-tool PRIVATE gcnc_tools_spirv)

# The report's page is part of the program. Its scripts go in this order.
set(scripts elements summary plot graph listings passes main)
list(TRANSFORM scripts REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/page/\\0.js)
set(page ${GCNC_GENERATED}/tools/gcnc/report_page.c)
add_custom_command(OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} "-DSCRIPTS=${scripts}" -DOUTPUT=${page}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
  DEPENDS ${scripts} page/page.html page/page.css page/embed.cmake
  VERBATIM)
target_sources(gcnc-tool PRIVATE ${page})
