set(here ${CMAKE_CURRENT_SOURCE_DIR})
gcnc_test(install-argument-order ${Python3_EXECUTABLE} ${here}/argument_order.py)
if(NOT TARGET gcnc-tool OR NOT TARGET gcnc-static)
  return()
endif()
gcnc_test(install-symbols ${Python3_EXECUTABLE} ${here}/symbols.py $<TARGET_FILE_DIR:gcnc>)

add_executable(gcnc-digest digest.c)
target_compile_definitions(gcnc-digest PRIVATE _DEFAULT_SOURCE)
target_link_libraries(gcnc-digest PRIVATE gcnc::gcnc-static Threads::Threads m)

# A sanitizer needs a larger stack, and flags in each program that links the library.
if(NOT GCNC_SANITIZE)
  gcnc_test(install-hosts ${Python3_EXECUTABLE} ${here}/hosts.py)
  if(GCNC_INSTALL)
    gcnc_test(install-prefix ${Python3_EXECUTABLE} ${here}/installed.py InPrefix)
    gcnc_test(install-packages ${Python3_EXECUTABLE} ${here}/installed.py Packages)
  endif()
endif()
