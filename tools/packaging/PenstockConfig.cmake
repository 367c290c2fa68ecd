# Penstock's CMake package. See share/doc/penstock/docs/reference/build.md.

if(TARGET penstock::penstock)
  return()
endif()
# Under the policies of 3.28, each source would first be searched for C++ modules, which takes time.
cmake_policy(VERSION 3.22...3.27)
get_filename_component(_penstock_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY PENSTOCK_ROOT "${_penstock_root}")

foreach(_penstock_program penstock penstock-cluster)
  add_executable(penstock::${_penstock_program} IMPORTED)
  set_target_properties(penstock::${_penstock_program} PROPERTIES
    IMPORTED_LOCATION "${_penstock_root}/bin/${_penstock_program}")
endforeach()

# Declares penstock::NAME. The further arguments are the shared libraries that it may need.
function(_penstock_library name)
  set(needed "")
  foreach(library IN LISTS ARGN ITEMS stdc++)
    # The others are parts of the system's C library.
    if(EXISTS "${_penstock_root}/lib/lib${library}.so")
      set(library "${_penstock_root}/lib/lib${library}.so")
    endif()
    list(APPEND needed "${library}")
  endforeach()
  add_library(penstock::${name} STATIC IMPORTED)
  set_target_properties(penstock::${name} PROPERTIES
    IMPORTED_LOCATION "${_penstock_root}/lib/libpenstock_${name}.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_penstock_root}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    # Under a sanitizer, abseil's hash tables would otherwise get another layout than its libraries have.
    INTERFACE_COMPILE_DEFINITIONS NDEBUG_SANITIZER
    INTERFACE_LINK_OPTIONS "LINKER:--as-needed"
    INTERFACE_LINK_LIBRARIES "${needed}")
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/PenstockTargets.cmake")
# This folder's nlohmann/json.hpp adds checks to the library's, and must be found before it. As an
# include directory of an imported target it would be searched last, with the system's.
set_property(TARGET penstock::component penstock::testing APPEND PROPERTY
  INTERFACE_COMPILE_OPTIONS "-I${_penstock_root}/include/penstock/runtime/component/checked_json/include")

include("${CMAKE_CURRENT_LIST_DIR}/PenstockFunctions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PenstockAnalysis.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PenstockImage.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PenstockPython.cmake")
_penstock_declare_analysis_components()
