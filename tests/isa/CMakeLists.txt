# The instruction tables, the streamer and gcnc-mc, held to llvm-mc where it is installed.
foreach(program sample stream)
  add_executable(isa-${program} ${program}.c)
  target_link_libraries(isa-${program} PRIVATE gcnc_internal)
endforeach()

set(scripts generator_errors)
if(TARGET gcnc-mc-tool)
  list(APPEND scripts table_agrees rejections_agree outputs_agree command_line)
endif()
foreach(script ${scripts})
  string(REPLACE _ - name ${script})
  gcnc_test(isa-${name} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${script}.py)
endforeach()

if(TARGET gcnc-mc-tool)
  foreach(configuration gfx803 gfx906 gfx90c gfx1030 gfx1030,+wavefrontsize64)
    string(REPLACE ,+wavefrontsize -wave name ${configuration})
    gcnc_test(isa-table-agrees-${name} ${Python3_EXECUTABLE}
      ${CMAKE_CURRENT_SOURCE_DIR}/table_agrees.py ${configuration} 1 4)
  endforeach()
endif()
