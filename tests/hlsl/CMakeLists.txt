if(TARGET gcnc-run-tool)
  gcnc_test(hlsl ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
endif()
