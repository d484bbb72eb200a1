# The page is part of the program. Its scripts go in this order.
set(scripts elements summary plot graph listings passes main)
list(TRANSFORM scripts REPLACE ".+" ${CMAKE_CURRENT_SOURCE_DIR}/page/\\0.js)
set(page ${GCNC_GENERATED}/tools/report/report_page.c)
add_custom_command(OUTPUT ${page}
  COMMAND ${CMAKE_COMMAND} "-DSCRIPTS=${scripts}" -DOUTPUT=${page}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
  DEPENDS ${scripts} page/page.html page/page.css page/embed.cmake
  VERBATIM)

add_library(gcnc_report STATIC report.c ${page})
target_link_libraries(gcnc_report PUBLIC gcnc_tools_spirv)
