find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(GCNC_BIN ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# gcnc_test(NAME COMMAND...): a test, which says by exit status 77 that it was left out.
function(gcnc_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
    ENVIRONMENT "GCNC_BIN=${GCNC_BIN};PYTHONDONTWRITEBYTECODE=1")
endfunction()

# gcnc_input_test(NAME SET COMMAND...): the same, with a folder of outside inputs as last argument.
function(gcnc_input_test name set)
  gcnc_test(${name} ${PROJECT_SOURCE_DIR}/tests/with-inputs ${set} ${ARGN})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

if(TARGET gcnc-run-tool)
  set(run ${GCNC_BIN}/gcnc-run -verify-each)
  gcnc_test(examples ${run} --also=-O0 ${PROJECT_SOURCE_DIR}/examples)
  gcnc_input_test(piglit-glsl-O0-O2 piglit-glsl ${run} -O2 --also=-O0)
endif()
