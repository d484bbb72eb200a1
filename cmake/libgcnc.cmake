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

gcnc_library(gcnc gcnc "${PROJECT_DESCRIPTION}" PARTS ${components} gcnc_build_id)

# The same objects with their internal symbols in reach, for the tools and the tests.
add_library(gcnc_internal STATIC EXCLUDE_FROM_ALL ${GCNC_OBJECTS})
set_target_properties(gcnc_internal PROPERTIES LINKER_LANGUAGE C)
if(GCNC_WHOLE_LIBRARY)
  add_dependencies(gcnc_internal gcnc-merged)
endif()
