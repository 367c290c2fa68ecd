# Penstock's CMake package. See share/doc/penstock/docs/installing.md.

if(TARGET penstock::penstock)
  return()
endif()
cmake_policy(VERSION 3.22...4.4)
get_filename_component(_penstock_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

foreach(_penstock_program penstock penstock-cluster)
  add_executable(penstock::${_penstock_program} IMPORTED)
  set_target_properties(penstock::${_penstock_program} PROPERTIES
    IMPORTED_LOCATION "${_penstock_root}/bin/${_penstock_program}")
endforeach()

# Declares penstock::NAME. The further arguments are the shared libraries that it may need.
function(_penstock_library name)
  set(shared "")
  foreach(library IN LISTS ARGN ITEMS stdc++)
    # The others are parts of the system's C library.
    if(EXISTS "${_penstock_root}/lib/lib${library}.so")
      set(library "${_penstock_root}/lib/lib${library}.so")
    endif()
    list(APPEND shared "${library}")
  endforeach()
  add_library(penstock::${name} STATIC IMPORTED)
  set_target_properties(penstock::${name} PROPERTIES
    IMPORTED_LOCATION "${_penstock_root}/lib/libpenstock_${name}.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_penstock_root}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    # The packaged abseil is a release build, and its headers must be used as one.
    INTERFACE_COMPILE_DEFINITIONS "NDEBUG;NDEBUG_SANITIZER"
    INTERFACE_LINK_OPTIONS "LINKER:--as-needed"
    INTERFACE_LINK_LIBRARIES "${shared}")
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/PenstockTargets.cmake")
# This folder's nlohmann/json.hpp adds checks to the library's, and must be found before it. As an
# include directory of an imported target it would be searched last, with the system's.
set_property(TARGET penstock::component penstock::testing APPEND PROPERTY
  INTERFACE_COMPILE_OPTIONS "-I${_penstock_root}/include/penstock/runtime/component/checked_json/include")
include("${CMAKE_CURRENT_LIST_DIR}/PenstockFunctions.cmake")
