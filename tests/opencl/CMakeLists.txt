if(TARGET gcnc-run-tool AND TARGET gcnc-tool)
  set(here ${CMAKE_CURRENT_SOURCE_DIR})
  gcnc_test(opencl-kernels ${Python3_EXECUTABLE} ${here}/kernels.py)
  gcnc_test(opencl-maths ${Python3_EXECUTABLE} ${here}/maths.py --count=32)
  gcnc_test(opencl-code-objects ${Python3_EXECUTABLE} ${here}/code_objects.py)
  gcnc_test(opencl-cli ${Python3_EXECUTABLE} ${here}/command_line.py)
  gcnc_test(opencl-piglit ${Python3_EXECUTABLE} ${here}/../corpus/piglit_spirv.py ${GCNC_BIN}/gcnc-run --every=41
    -verify-each --also=--keep-calls)

  # Vulkan shaders as kernels. Their arguments cannot hold an array of unknown length.
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/exec/*.amber)
  list(FILTER scripts EXCLUDE REGEX "long_branch|images/nonuniform|/stages/")
  gcnc_test(exec-amdhsa ${GCNC_BIN}/gcnc-run -verify-each -mtriple=amdgcn-amd-amdhsa ${scripts})
endif()
