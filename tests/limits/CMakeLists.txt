if(TARGET gcnc-tool AND TARGET gcnc-run-tool)
  gcnc_test(limits ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/run.py
    $<$<BOOL:${GCNC_SANITIZE}>:--sanitized>)
endif()
