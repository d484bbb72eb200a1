if(TARGET gcnc-tool)
  gcnc_test(exec-code ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_code.py)
endif()

if(TARGET gcnc-run-tool)
  set(here ${CMAKE_CURRENT_SOURCE_DIR})
  set(run ${GCNC_BIN}/gcnc-run -verify-each)
  gcnc_test(exec-O0 ${run} -O0 ${here})
  gcnc_test(exec-O2 ${run} -O2 ${here})
  gcnc_test(exec-few-registers ${run} -max-sgprs=24 -max-vgprs=12 --seed=1 ${here})
  gcnc_test(exec-unlinked ${run} --stages=separate --also=--stages=stateless ${here}/stages)
  gcnc_test(exec-kept-calls ${run} --keep-calls=all --also=-O0
    "--also=-max-sgprs=24 -max-vgprs=12 --seed=1" ${here}/calls)
endif()
