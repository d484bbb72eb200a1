if(NOT TARGET gcnc_amber)
  return()
endif()

set(tools ${PROJECT_SOURCE_DIR}/tools)
add_library(gcnc_fuzz_readers STATIC readers.c read_code.c read_script.c read_shaders.c settings.c
  ../mutate/states.c ${tools}/mc/disassemble.c ${tools}/run/opencl_images.c
  ${tools}/run/opencl_parse.c)
target_link_libraries(gcnc_fuzz_readers PUBLIC gcnc_amber)
target_link_options(gcnc_fuzz_readers INTERFACE LINKER:--wrap=file_read_referenced)

add_executable(gcnc-fuzz-replay replay.c)
target_link_libraries(gcnc-fuzz-replay PRIVATE gcnc_fuzz_readers)
gcnc_test(fuzz-findings ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/findings.py)

add_executable(gcnc-fuzz-store store.c)
target_link_libraries(gcnc-fuzz-store PRIVATE gcnc_fuzz_readers)

# Other builds compile these too, so that they do not rot.
add_library(gcnc_fuzzer OBJECT fuzzer.c mutators.c ../mutate/mutations.c)
target_compile_definitions(gcnc_fuzzer PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(gcnc_fuzzer PUBLIC gcnc_fuzz_readers)

if(GCNC_SANITIZE MATCHES fuzzer-no-link)
  add_executable(gcnc-fuzz)
  target_link_libraries(gcnc-fuzz PRIVATE gcnc_fuzzer)
  target_link_options(gcnc-fuzz PRIVATE -fsanitize=fuzzer)
endif()
