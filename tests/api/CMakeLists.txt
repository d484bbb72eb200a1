if(NOT TARGET gcnc-tool)
  return()
endif()

gcnc_test(api-example sh -c "\"$0\" -filetype=spv -o - \"$1\" | \"$2\" | grep -Fx '0 3 ... 765'"
  $<TARGET_FILE:gcnc-tool> ${PROJECT_SOURCE_DIR}/examples/scale.comp $<TARGET_FILE:run-kernel>)

# A sanitizer adds libraries and symbols of its own.
if(NOT GCNC_SANITIZE)
  gcnc_test(api-shared-library ${CMAKE_CURRENT_SOURCE_DIR}/shared-library $<TARGET_FILE:gcnc>
    ${PROJECT_SOURCE_DIR}/include/gcnc/gcnc.h ${PROJECT_SOURCE_DIR}/include/gcnc/graphics.h)
endif()

add_executable(gcnc-stress stress.c)
target_compile_definitions(gcnc-stress PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(gcnc-stress PRIVATE gcnc_tools_spirv)

set(shaders ${PROJECT_SOURCE_DIR}/examples/matmul.comp ${PROJECT_SOURCE_DIR}/examples/scale.comp)
gcnc_test(api-threads gcnc-stress --threads=8 ${shaders} ${PROJECT_SOURCE_DIR}/tests/exec/spills.comp)
gcnc_test(api-allocations gcnc-stress --allocations ${shaders})
gcnc_input_test(api-threads-ggml ggml-core $<TARGET_FILE:gcnc-stress> --threads=8)
