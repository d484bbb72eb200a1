# The target gcnc_shaderc: shaderc and SPIRV-Tools, linked in whichever way works on this system.
# Without them there is no such target, and the tools are left out.

# Most tests run the tools, and must not vanish with them.
function(gcnc_leave_out_tools missing)
  set(severity WARNING)
  if(GCNC_BUILD_TESTS)
    set(severity FATAL_ERROR)
  endif()
  message(${severity} "The tools cannot be built without ${missing}. On Debian, "
    "'scripts/install-packages build' installs what they need. -DGCNC_BUILD_TOOLS=OFF asks for the "
    "libraries alone.")
endfunction()

include(CheckCSourceCompiles)
include(CheckLanguage)

find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  gcnc_leave_out_tools(pkg-config)
  return()
endif()
pkg_check_modules(SHADERC shaderc SPIRV-Tools)
if(NOT SHADERC_FOUND)
  gcnc_leave_out_tools("shaderc and SPIRV-Tools")
  return()
endif()
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  unset(CMAKE_CXX_COMPILER CACHE) # so that the next run looks again
  gcnc_leave_out_tools("a C++ compiler, whose runtime shaderc needs")
  return()
endif()
enable_language(CXX)

set(shaderc_probe "
  #include <shaderc/shaderc.h>
  #include <spirv-tools/libspirv.h>
  int main(void) { return !shaderc_compiler_initialize() || !spvContextCreate(SPV_ENV_VULKAN_1_3); }")

# Sets `works` if the probe links with the given libraries.
function(gcnc_probe_shaderc works)
  set(CMAKE_REQUIRED_INCLUDES ${SHADERC_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${ARGN})
  check_c_source_compiles("${shaderc_probe}" ${works})
endfunction()

# The archives are C++, and the programs that link them are C.
set(shaderc_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES} Threads::Threads)
list(REMOVE_ITEM shaderc_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})

set(shaderc_libraries ${SHADERC_LINK_LIBRARIES} ${shaderc_runtime})
gcnc_probe_shaderc(SHADERC_LINKS_AS_PACKAGED ${shaderc_libraries})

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
  gcnc_probe_shaderc(SHADERC_LINKS_FROM_ARCHIVES ${shaderc_libraries})
  if(NOT SHADERC_LINKS_FROM_ARCHIVES)
    unset(SHADERC_LINKS_AS_PACKAGED CACHE)
    unset(SHADERC_LINKS_FROM_ARCHIVES CACHE)
    gcnc_leave_out_tools("a shaderc that links for this target, with glslang's development files")
    return()
  endif()
endif()

add_library(gcnc_shaderc INTERFACE)
target_include_directories(gcnc_shaderc SYSTEM INTERFACE ${SHADERC_INCLUDE_DIRS})
target_link_libraries(gcnc_shaderc INTERFACE ${shaderc_libraries})
