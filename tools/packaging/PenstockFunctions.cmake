# What codegen/defs.bzl is to Bazel.

# Stops at an argument that a function does not know, and at a missing one of the further keywords.
function(_penstock_check_arguments call)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call} does not take: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  foreach(keyword IN LISTS ARGN)
    if("${arg_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "${call} needs ${keyword}")
    endif()
  endforeach()
endfunction()

# Sets `variable` to the folder for the generated files of the target `name`.
function(_penstock_generated_folder variable name include_prefix)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.generated")
  if(NOT include_prefix STREQUAL "")
    string(APPEND folder "/${include_prefix}")
  endif()
  set(${variable} "${folder}" PARENT_SCOPE)
endfunction()

# Makes `library`, which has the generated headers of the target `name` and links the further arguments.
function(_penstock_generated_headers library name)
  add_library(${library} INTERFACE)
  # Only #include "..." looks here. Otherwise a component named `features` or `time` would hide a
  # header of the C library.
  target_compile_options(${library} INTERFACE "-iquote${CMAKE_CURRENT_BINARY_DIR}/${name}.generated")
  target_link_libraries(${library} INTERFACE ${ARGN})
endfunction()

# Makes the target NAME_generated, which writes the files STEM.ENDING in the folder OUT.
function(_penstock_generate name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SPEC;OUT;STEM" "ENDINGS;FLAGS;DEPENDS")
  list(TRANSFORM arg_ENDINGS PREPEND "${arg_OUT}/${arg_STEM}." OUTPUT_VARIABLE outputs)
  set(depfile "${arg_OUT}/${arg_STEM}.d")
  cmake_path(GET arg_SPEC FILENAME spec_name)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND penstock::penstock generate "${arg_SPEC}" --out "${arg_OUT}" --stem "${arg_STEM}"
      --depfile "${depfile}" ${arg_FLAGS}
    DEPENDS "${arg_SPEC}" ${arg_DEPENDS} penstock::penstock
    DEPFILE "${depfile}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Generating C++ from ${spec_name}"
    VERBATIM)
  add_custom_target(${name}_generated DEPENDS ${outputs})
endfunction()

# For code that takes longer to optimise than to run.
function(_penstock_leave_unoptimized)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -O0 -U_FORTIFY_SOURCE)
  endforeach()
endfunction()

# Links the further arguments into PROGRAM.runfiles, as Bazel lays out a program's `data`.
function(_penstock_link_data name program)
  file(REMOVE_RECURSE "${program}.runfiles")
  set(files "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${file}" is_generated)
    cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${file}" is_source)
    if(is_generated)
      file(RELATIVE_PATH path "${PROJECT_BINARY_DIR}" "${file}")
    elseif(is_source)
      file(RELATIVE_PATH path "${PROJECT_SOURCE_DIR}" "${file}")
    else()
      message(FATAL_ERROR "penstock_component(${name}) has the DATA ${file}, which is outside the project")
    endif()
    set(link "${program}.runfiles/${PROJECT_NAME}/${path}")
    cmake_path(GET link PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    file(CREATE_LINK "${file}" "${link}" SYMBOLIC)
    list(APPEND files "${file}")
  endforeach()
  # An image is packed again when a program is linked again, which so must follow the files and their list.
  file(CONFIGURE OUTPUT "${program}.data" CONTENT "@files@" @ONLY)
  set_property(TARGET ${name}_program APPEND PROPERTY LINK_DEPENDS "${program}.data" ${files})
endfunction()

# penstock_component(NAME SPEC file [SOURCES file...] [LIBRARIES target...] [DATA file...] [ON_HOST]
#                    [NAMESPACE name] [TYPES port=type...] [CHILDREN reference=file...]
#                    [INCLUDE_PREFIX folder] [STEM stem])
#
# Makes the library NAME, with the headers NAME.h and NAME.stub.h. With SOURCES there are also
# the library NAME_body, with NAME.body.h, and the executable NAME_program.
#
# The headers are included by their bare names, or from the folder INCLUDE_PREFIX. STEM replaces NAME
# in their names and in an image, since two targets of one project cannot have the same name. The
# files that the spec imports need no mention. The program finds a file of DATA, also in an image, at
# PROGRAM.runfiles/PROJECT_NAME/PATH_IN_THE_PROJECT.
function(penstock_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "ON_HOST" "SPEC;NAMESPACE;INCLUDE_PREFIX;STEM" "SOURCES;LIBRARIES;DATA;TYPES;CHILDREN")
  _penstock_check_arguments("penstock_component(${name})" SPEC)
  if((arg_LIBRARIES OR arg_DATA) AND NOT arg_SOURCES)
    message(FATAL_ERROR
      "penstock_component(${name}) has LIBRARIES or DATA, which are for a body in C++, but no SOURCES")
  endif()
  if(NOT DEFINED arg_STEM)
    set(arg_STEM "${name}")
  endif()

  _penstock_generated_folder(out ${name} "${arg_INCLUDE_PREFIX}")
  set(program "${out}/${name}_program")
  set(endings h stub.h)
  set(flags "")
  set(children "")
  if(arg_ON_HOST)
    list(APPEND flags --on-host)
  endif()
  if(arg_NAMESPACE)
    list(APPEND flags --namespace "${arg_NAMESPACE}")
  endif()
  foreach(type IN LISTS arg_TYPES)
    list(APPEND flags --type "${type}")
  endforeach()
  foreach(child IN LISTS arg_CHILDREN)
    list(APPEND flags --child "${child}")
    string(REGEX MATCH "[^=]*$" file "${child}")
    list(APPEND children "${file}")
  endforeach()
  if(arg_SOURCES)
    list(APPEND endings body.h main.cc)
    list(APPEND flags --program-path "${program}")
  endif()
  _penstock_generate(${name} SPEC "${arg_SPEC}" OUT "${out}" STEM "${arg_STEM}"
    ENDINGS ${endings} FLAGS ${flags} DEPENDS ${children})
  _penstock_generated_headers(${name} ${name} penstock::sdk)
  add_dependencies(${name} ${name}_generated)
  if(NOT arg_SOURCES)
    return()
  endif()

  add_library(${name}_body STATIC ${arg_SOURCES})
  add_dependencies(${name}_body ${name}_generated)
  target_compile_options(${name}_body PUBLIC "-iquote${CMAKE_CURRENT_BINARY_DIR}/${name}.generated")
  target_link_libraries(${name}_body PUBLIC penstock::component ${arg_LIBRARIES})
  # Line numbers let a debugger name the line of a crash. A level that the project has chosen stays.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  if(NOT " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES " -g")
    target_compile_options(${name}_body BEFORE PRIVATE "$<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:-g1>")
  endif()

  add_executable(${name}_program "${out}/${arg_STEM}.main.cc")
  target_link_libraries(${name}_program PRIVATE ${name}_body)
  # With a generator expression in it, no folder for the configuration is added.
  set_target_properties(${name}_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${out}>")
  _penstock_link_data(${name} "${program}" ${arg_DATA})
  add_dependencies(${name} ${name}_program)
  # penstock_image looks for these.
  set_target_properties(${name} PROPERTIES PENSTOCK_PROGRAM "${program}" PENSTOCK_PROGRAM_NAME "${arg_STEM}")
endfunction()

# penstock_types(NAME SPEC file [INCLUDE_PREFIX folder])
#
# Makes the libraries NAME, with NAME.h, and NAME_body, with NAME.body.h, from a file of types.
# A component that imports the file needs neither: its own headers have the types that it uses.
function(penstock_types name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SPEC;INCLUDE_PREFIX" "")
  _penstock_check_arguments("penstock_types(${name})" SPEC)

  _penstock_generated_folder(out ${name} "${arg_INCLUDE_PREFIX}")
  _penstock_generate(${name} SPEC "${arg_SPEC}" OUT "${out}" STEM ${name} ENDINGS h body.h)
  _penstock_generated_headers(${name} ${name} penstock::sdk)
  _penstock_generated_headers(${name}_body ${name} penstock::component)
  add_dependencies(${name} ${name}_generated)
  add_dependencies(${name}_body ${name}_generated)
endfunction()

# penstock_pipeline(NAME SOURCES file... [LIBRARIES target...])
#
# Makes the executable NAME and, for tests, the library NAME_library, which has no main(). The
# sources only describe a graph, so they are not optimised.
function(penstock_pipeline name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  _penstock_check_arguments("penstock_pipeline(${name})" SOURCES)

  add_library(${name}_library OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_library PUBLIC penstock::sdk ${arg_LIBRARIES})
  _penstock_leave_unoptimized(${name}_library)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${name}_library penstock::pipeline_main)

  # `submit` and `cluster` look for their program where Bazel would put it.
  set(tools "$<TARGET_FILE:${name}>.runfiles/penstock/tools")
  add_custom_command(
    TARGET ${name} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${tools}"
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "$<TARGET_FILE:penstock::penstock-cluster>" "${tools}/penstock-cluster"
    VERBATIM)
endfunction()
