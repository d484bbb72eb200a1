# The command-line programs. Unlike the libraries, they use POSIX.
add_compile_definitions(_XOPEN_SOURCE=700)

# gcnc_tool(NAME SOURCE...): an installed program. It holds libgcnc, and remembers where a shaderc
# outside the system's folders was.
function(gcnc_tool name)
  add_executable(${name}-tool ${ARGN})
  set_target_properties(${name}-tool PROPERTIES OUTPUT_NAME ${name} INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(${name}-tool PRIVATE gcnc_tools_common)
  set_property(GLOBAL APPEND PROPERTY GCNC_TOOLS ${name})
  if(GCNC_INSTALL)
    install(TARGETS ${name}-tool)
  endif()
endfunction()

foreach(folder common interp report gcnc compare opt mc run)
  add_subdirectory(${folder})
endforeach()
