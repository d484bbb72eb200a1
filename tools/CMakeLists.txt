# The command-line programs. Unlike the libraries, they use POSIX.
add_compile_definitions(_XOPEN_SOURCE=700)

# gcnc_tool(NAME SOURCE...): an installed program.
function(gcnc_tool name)
  add_executable(${name}-tool ${ARGN})
  set_target_properties(${name}-tool PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(${name}-tool PRIVATE gcnc_tools_common)
  install(TARGETS ${name}-tool)
endfunction()

foreach(folder common interp gcnc opt mc run)
  add_subdirectory(${folder})
endforeach()
