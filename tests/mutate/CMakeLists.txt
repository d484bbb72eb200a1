if(NOT TARGET gcnc_amber)
  return()
endif()

add_executable(gcnc-mutate main.c mutations.c states.c)
target_link_libraries(gcnc-mutate PRIVATE gcnc_amber)

# Two long shaders are left out: their mutants would take most of the time.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/exec/*.amber)
list(APPEND scripts ${CMAKE_CURRENT_SOURCE_DIR}/addresses.amber)
list(FILTER scripts EXCLUDE REGEX "long_branch|quad_spills")
gcnc_test(mutate-O2 ${GCNC_BIN}/gcnc-mutate -verify-each --count=4000 ${scripts})
gcnc_test(mutate-O0 ${GCNC_BIN}/gcnc-mutate -verify-each -O0 --first=4000 --count=1000 ${scripts})
