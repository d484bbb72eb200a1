# The target gcnc_shaderc: shaderc and SPIRV-Tools, linked in whichever way works on this system.

enable_language(CXX)
include(CheckCSourceCompiles)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SHADERC REQUIRED shaderc SPIRV-Tools)

set(shaderc_probe "
  #include <shaderc/shaderc.h>
  #include <spirv-tools/libspirv.h>
  int main(void) { return !shaderc_compiler_initialize() || !spvContextCreate(SPV_ENV_VULKAN_1_3); }")

# Sets `works` if the probe links with the given libraries.
function(probe_shaderc works)
  set(CMAKE_REQUIRED_INCLUDES ${SHADERC_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${ARGN})
  check_c_source_compiles("${shaderc_probe}" ${works})
endfunction()

# The archives are C++, and the programs that link them are C.
set(shaderc_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES} Threads::Threads)
list(REMOVE_ITEM shaderc_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})

set(shaderc_libraries ${SHADERC_LINK_LIBRARIES} ${shaderc_runtime})
probe_shaderc(SHADERC_LINKS_AS_PACKAGED ${shaderc_libraries})

# Debian 12's libshaderc.so lacks its glslang symbols, and its archives refer to one another.
if(NOT SHADERC_LINKS_AS_PACKAGED)
  set(shaderc_libraries -Wl,--start-group)
  foreach(name shaderc_combined glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler
               HLSL SPIRV SPIRV-Tools-opt SPIRV-Tools)
    find_library(SHADERC_ARCHIVE_${name} lib${name}.a HINTS ${SHADERC_LIBRARY_DIRS})
    if(SHADERC_ARCHIVE_${name})
      list(APPEND shaderc_libraries ${SHADERC_ARCHIVE_${name}})
    endif()
  endforeach()
  list(APPEND shaderc_libraries -Wl,--end-group ${shaderc_runtime} m)
  probe_shaderc(SHADERC_LINKS_FROM_ARCHIVES ${shaderc_libraries})
  if(NOT SHADERC_LINKS_FROM_ARCHIVES)
    message(FATAL_ERROR "shaderc does not link. Install glslang's development files, or build "
                        "the libraries alone with -DGCNC_BUILD_TOOLS=OFF.")
  endif()
endif()

add_library(gcnc_shaderc INTERFACE)
target_include_directories(gcnc_shaderc SYSTEM INTERFACE ${SHADERC_INCLUDE_DIRS})
target_link_libraries(gcnc_shaderc INTERFACE ${shaderc_libraries})
