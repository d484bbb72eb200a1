# gcnc-gen, which compiles the tables to C. The library waits for it, so it builds its own support/.
set(support arena.c diag.c text.c vec.c)
list(TRANSFORM support PREPEND ${PROJECT_SOURCE_DIR}/support/)
add_executable(gcnc-gen main.c source.c isa_read.c isa_read_layouts.c isa_write.c
  rules_read.c rules_write.c ${support})

set(tables layouts.isa scalar.isa vector.isa memory.isa)
list(TRANSFORM tables PREPEND ${PROJECT_SOURCE_DIR}/target/tables/)
set(GCNC_ISA_TABLES ${tables} PARENT_SCOPE)
set(outputs ${GCNC_GENERATED}/target/isa_ops.h ${GCNC_GENERATED}/target/isa_tables.inc)
file(MAKE_DIRECTORY ${GCNC_GENERATED}/target)
add_custom_command(OUTPUT ${outputs} COMMAND gcnc-gen isa ${outputs} ${tables}
  DEPENDS gcnc-gen ${tables} COMMENT "Generating the instruction tables" VERBATIM)
add_custom_target(gcnc_isa_ops DEPENDS ${outputs})

# gcnc_generate(COMMAND FILE OUTPUT): compiles FILE, a path from the calling folder, to an .inc of
# its name among that folder's generated files.
function(gcnc_generate command file output)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  cmake_path(GET file FILENAME name)
  set(generated ${GCNC_GENERATED}/${folder}/${name}.inc)
  file(MAKE_DIRECTORY ${GCNC_GENERATED}/${folder})
  add_custom_command(OUTPUT ${generated}
    COMMAND gcnc-gen ${command} ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/${file}
    DEPENDS gcnc-gen ${file} COMMENT "Compiling ${folder}/${file}" VERBATIM)
  set(${output} ${generated} PARENT_SCOPE)
endfunction()
