# What codegen/defs.bzl is to Bazel.

# penstock_component(NAME SPEC file [SOURCES file...] [LIBRARIES target...] [ON_HOST]
#                    [NAMESPACE name] [TYPES port=type...] [CHILDREN reference=file...])
#
# Makes the library NAME, with the headers NAME.h and NAME.stub.h. With SOURCES there are also
# the library NAME_body, with NAME.body.h, and the executable NAME_program.
function(penstock_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ON_HOST" "SPEC;NAMESPACE" "SOURCES;LIBRARIES;TYPES;CHILDREN")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "penstock_component(${name}) does not take: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SPEC)
    message(FATAL_ERROR "penstock_component(${name}) needs a SPEC")
  elseif(arg_LIBRARIES AND NOT arg_SOURCES)
    message(FATAL_ERROR "penstock_component(${name}) has LIBRARIES, which are for a body in C++, but no SOURCES")
  endif()

  set(out "${CMAKE_CURRENT_BINARY_DIR}/${name}.generated")
  set(inputs "${arg_SPEC}")
  set(outputs "${out}/${name}.h" "${out}/${name}.stub.h")
  set(flags --out "${out}" --stem "${name}" --depfile "${out}/${name}.d")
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
    list(APPEND inputs "${file}")
  endforeach()
  if(arg_SOURCES)
    list(APPEND outputs "${out}/${name}.body.h" "${out}/${name}.main.cc")
    list(APPEND flags --program-path "${out}/${name}_program")
  endif()

  add_custom_command(
    OUTPUT ${outputs}
    COMMAND penstock::penstock generate "${arg_SPEC}" ${flags}
    DEPENDS ${inputs} penstock::penstock
    DEPFILE "${out}/${name}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Generating C++ from ${arg_SPEC}"
    VERBATIM)
  add_custom_target(${name}_generated DEPENDS ${outputs})

  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_generated)
  target_include_directories(${name} INTERFACE "${out}")
  target_link_libraries(${name} INTERFACE penstock::sdk)
  if(NOT arg_SOURCES)
    return()
  endif()

  add_library(${name}_body STATIC ${arg_SOURCES})
  add_dependencies(${name}_body ${name}_generated)
  target_include_directories(${name}_body PUBLIC "${out}")
  target_link_libraries(${name}_body PUBLIC penstock::component ${arg_LIBRARIES})
  # Line numbers let a debugger name the line of a crash. A level that the project has chosen stays.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  if(NOT " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES " -g")
    target_compile_options(${name}_body BEFORE PRIVATE "$<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:-g1>")
  endif()

  add_executable(${name}_program "${out}/${name}.main.cc")
  target_link_libraries(${name}_program PRIVATE ${name}_body)
  # With a generator expression in it, no folder for the configuration is added.
  set_target_properties(${name}_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${out}>")
  add_dependencies(${name} ${name}_program)
endfunction()

# penstock_types(NAME SPEC file)
#
# Makes the libraries NAME, with NAME.h, and NAME_body, with NAME.body.h, from a file of types.
# A component that imports the file needs neither: its own headers have the types that it uses.
function(penstock_types name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SPEC" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "penstock_types(${name}) does not take: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SPEC)
    message(FATAL_ERROR "penstock_types(${name}) needs a SPEC")
  endif()

  set(out "${CMAKE_CURRENT_BINARY_DIR}/${name}.generated")
  set(outputs "${out}/${name}.h" "${out}/${name}.body.h")
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND penstock::penstock generate "${arg_SPEC}" --out "${out}" --stem "${name}" --depfile "${out}/${name}.d"
    DEPENDS "${arg_SPEC}" penstock::penstock
    DEPFILE "${out}/${name}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Generating C++ from ${arg_SPEC}"
    VERBATIM)
  add_custom_target(${name}_generated DEPENDS ${outputs})

  foreach(library ${name} ${name}_body)
    add_library(${library} INTERFACE)
    add_dependencies(${library} ${name}_generated)
    target_include_directories(${library} INTERFACE "${out}")
  endforeach()
  target_link_libraries(${name} INTERFACE penstock::sdk)
  target_link_libraries(${name}_body INTERFACE penstock::component)
endfunction()

# penstock_pipeline(NAME SOURCES file... [LIBRARIES target...])
#
# Makes the executable NAME and, for tests, the library NAME_library, which has no main().
function(penstock_pipeline name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "penstock_pipeline(${name}) does not take: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCES)
    message(FATAL_ERROR "penstock_pipeline(${name}) needs SOURCES")
  endif()

  add_library(${name}_library OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_library PUBLIC penstock::sdk ${arg_LIBRARIES})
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
