if(NOT TARGET gcnc-run-tool)
  return()
endif()

gcnc_test(explain-text ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_text.py)
gcnc_input_test(explain-same-code ggml-core
  ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/same_code.py)

# The system's Python is the one that has Debian's Selenium.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
gcnc_test(explain-report ${SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_report.py)
