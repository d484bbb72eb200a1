if(NOT TARGET gcnc-run-tool)
  return()
endif()

set(python ${Python3_EXECUTABLE})
gcnc_test(images-llvm ${python} ${CMAKE_CURRENT_SOURCE_DIR}/llvm_agrees.py ${GCNC_BIN}/gcnc-run)
foreach(processor gfx803 gfx1030)
  gcnc_test(images-llvm-${processor} ${python} ${CMAKE_CURRENT_SOURCE_DIR}/llvm_agrees.py
    ${GCNC_BIN}/gcnc-run ${processor} 5)
endforeach()
# A sample: lavapipe takes minutes to compile the whole matrix.
gcnc_test(images-matrix ${python} ${CMAKE_CURRENT_SOURCE_DIR}/matrix.py ${GCNC_BIN}/gcnc-run
  --every 29)
