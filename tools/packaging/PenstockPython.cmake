# What codegen/python/defs.bzl is to Bazel.

# penstock_python_component(NAME SOURCE file.py [FUNCTION name] [ON_HOST] [NAMESPACE name]
#                           [TYPES port=type...] [INCLUDE_PREFIX folder] [STEM stem])
#
# Is like penstock_component, for a component or a pipeline that is written with Kubeflow's Python
# SDK. The build compiles FUNCTION, by default NAME, and does so again when SOURCE or a module that
# it imports from its own folder changes.
#
# The variable PENSTOCK_PYTHON names an interpreter that has the package kfp. By default it is the
# environment variable of that name, or else python3.
function(penstock_python_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "ON_HOST" "SOURCE;FUNCTION;NAMESPACE;INCLUDE_PREFIX;STEM" "TYPES")
  _penstock_check_arguments("penstock_python_component(${name})" SOURCE)
  if(NOT DEFINED arg_FUNCTION)
    set(arg_FUNCTION ${name})
  endif()
  if(NOT PENSTOCK_PYTHON AND DEFINED ENV{PENSTOCK_PYTHON})
    set(PENSTOCK_PYTHON "$ENV{PENSTOCK_PYTHON}" CACHE FILEPATH "A Python that has the package kfp")
  endif()
  find_program(PENSTOCK_PYTHON python3 DOC "A Python that has the package kfp" NO_CMAKE_PATH REQUIRED)

  get_property(root GLOBAL PROPERTY PENSTOCK_ROOT)
  set(compile "${root}/share/penstock/codegen/python/compile.py")
  set(spec "${CMAKE_CURRENT_BINARY_DIR}/${name}.ir.yaml")
  add_custom_command(
    OUTPUT "${spec}"
    COMMAND "${PENSTOCK_PYTHON}" "${compile}" "${arg_SOURCE}" "${arg_FUNCTION}" "${spec}" --depfile "${spec}.d"
    DEPENDS "${arg_SOURCE}" "${compile}"
    DEPFILE "${spec}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling ${arg_FUNCTION} of ${arg_SOURCE}"
    VERBATIM)

  set(others "")
  if(arg_ON_HOST)
    list(APPEND others ON_HOST)
  endif()
  foreach(keyword NAMESPACE INCLUDE_PREFIX STEM TYPES)
    if(DEFINED arg_${keyword})
      list(APPEND others ${keyword} ${arg_${keyword}})
    endif()
  endforeach()
  penstock_component(${name} SPEC "${spec}" ${others})
endfunction()
