if(TARGET gcnc-run-tool)
  gcnc_test(docs ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/test_docs.py)
endif()
