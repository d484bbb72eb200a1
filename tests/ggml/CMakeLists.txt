if(TARGET gcnc-run-tool)
  gcnc_input_test(ggml-kernels-O0-O2 ggml-core
    ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.py -verify-each -O2 --also=-O0)
endif()
