if(TARGET gcnc-tool)
  gcnc_test(exec-code ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_code.py)
endif()
