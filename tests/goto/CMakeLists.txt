if(TARGET gcnc-run-tool)
  gcnc_test(goto ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.py 1 50)
endif()
