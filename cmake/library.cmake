# libgcnc, from the components that the folders declared.

get_property(components GLOBAL PROPERTY GCNC_COMPONENTS)
list(TRANSFORM components REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)

# Cache keys must tell any two builds apart, so a hash of the objects joins them.
set(build_id ${GCNC_GENERATED}/compiler/build_id.c)
add_custom_command(OUTPUT ${build_id}
  COMMAND ${CMAKE_COMMAND} "-DOBJECTS=${objects}" -DOUTPUT=${build_id}
          -P ${CMAKE_CURRENT_LIST_DIR}/build_id.cmake
  DEPENDS ${components} ${objects} ${CMAKE_CURRENT_LIST_DIR}/build_id.cmake
  VERBATIM)
add_library(gcnc_build_id OBJECT ${build_id})
list(APPEND objects $<TARGET_OBJECTS:gcnc_build_id>)

# Link-time optimisation is done once, into one ordinary object, and not again for every program.
if(GCNC_WHOLE_LIBRARY)
  set(whole ${PROJECT_BINARY_DIR}/gcnc_whole.o)
  add_custom_command(OUTPUT ${whole} DEPENDS ${components} ${objects} COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -fPIC -flto=auto -flinker-output=nolto-rel -o ${whole}
      -ffunction-sections -fdata-sections ${objects}
    COMMENT "Optimising libgcnc as a whole")
  add_custom_target(gcnc_whole DEPENDS ${whole})
  set(objects ${whole})
endif()

add_library(gcnc SHARED ${objects})
set_target_properties(gcnc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(gcnc INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# The tables hold thousands of names. Packed, their relocations take 100 KB less.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -Wl,--fatal-warnings,-z,pack-relative-relocs)
check_c_source_compiles("#include <features.h>
  int main(void) { _Static_assert(__GLIBC_PREREQ(2, 36), \"the loader reads them\"); }"
  GCNC_PACKED_RELOCATIONS)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(GCNC_PACKED_RELOCATIONS)
  target_link_options(gcnc PRIVATE LINKER:-z,pack-relative-relocs)
endif()

# The same objects with their internal symbols in reach, for the tools and the tests.
add_library(gcnc_internal STATIC ${objects})

if(GCNC_WHOLE_LIBRARY)
  # That object keeps a copy of each function for the tools, even if all its calls were inlined.
  target_link_options(gcnc PRIVATE LINKER:--gc-sections)
  set_target_properties(gcnc gcnc_internal PROPERTIES LINKER_LANGUAGE C)
  add_dependencies(gcnc gcnc_whole)
  add_dependencies(gcnc_internal gcnc_whole)
endif()

install(TARGETS gcnc)
install(DIRECTORY include/gcnc TYPE INCLUDE)
