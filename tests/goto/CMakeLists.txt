if(TARGET gcnc-run-tool)
  gcnc_test(goto ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.py 1 50)
  gcnc_test(exec-kept-calls ${GCNC_BIN}/gcnc-run -verify-each --keep-calls=all --also=-O0
    "--also=-max-sgprs=24 -max-vgprs=12 --seed=1" ${PROJECT_SOURCE_DIR}/tests/exec/calls)
endif()
