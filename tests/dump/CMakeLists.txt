if(NOT TARGET gcnc-opt-tool)
  return()
endif()

# Every test file below this folder is run, so a new one needs no line here.
set(run ${CMAKE_CURRENT_SOURCE_DIR}/run.py --bin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

gcnc_test(dump ${run})
add_custom_target(update-dumps COMMAND ${run} --update DEPENDS gcnc-tool gcnc-opt-tool USES_TERMINAL)
