if(TARGET gcnc-tool)
  foreach(level O0 O2)
    gcnc_input_test(ggml-core-llvm-${level} ggml-core
      ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/agrees_with_llvm.py -${level})
    gcnc_input_test(ggml-sample-llvm-${level} ggml
      ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/agrees_with_llvm.py --every=13 -${level})
    gcnc_input_test(graphics-sample-llvm-${level} graphics
      ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/agrees_with_llvm.py --every=7 -${level})
  endforeach()
  gcnc_input_test(ggml-core-restart ggml-core
    ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/restarts.py)
  gcnc_input_test(graphics-restart graphics
    ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/restarts.py --every=5)
endif()

if(TARGET gcnc-run-tool)
  foreach(kind compute graphics maximal)
    gcnc_test(conformance-${kind} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/suites.py
      ${PROJECT_SOURCE_DIR}/../shared/suites ${kind})
  endforeach()
endif()
