# What codegen/image.bzl is to Bazel.

# Gives the target `image` the programs of the components that the further arguments link, however
# indirectly. It is called last of all, when the project has declared every target.
function(_penstock_find_programs image)
  set(waiting ${ARGN})
  foreach(target IN LISTS waiting)
    if(NOT TARGET "${target}")
      message(FATAL_ERROR "penstock_image(${image}) names '${target}', which is no target")
    endif()
  endforeach()
  set(seen "")
  set(arguments "")
  set(programs "")
  while(NOT "${waiting}" STREQUAL "")
    list(POP_FRONT waiting target)
    if(NOT TARGET "${target}")
      continue()
    endif()
    # An alias has the name of its target.
    get_target_property(target ${target} NAME)
    if(target IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${target})

    get_target_property(program ${target} PENSTOCK_PROGRAM)
    if(program)
      get_target_property(name ${target} PENSTOCK_PROGRAM_NAME)
      if(DEFINED "owner_of_${name}")
        message(FATAL_ERROR "penstock_image(${image}): ${owner_of_${name}} and ${target} would both be "
          "/penstock/bin/${name}; rename one")
      endif()
      set("owner_of_${name}" ${target})
      list(APPEND arguments "bin/${name}=${program}")
      list(APPEND programs "${program}")
      add_dependencies(${image} ${target})
    endif()
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      get_property(linked TARGET ${target} PROPERTY ${property})
      # This also finds the names inside generator expressions, whatever their conditions are.
      string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" names "${linked}")
      list(APPEND waiting ${names})
    endforeach()
    list(REMOVE_DUPLICATES waiting)
  endwhile()
  if(NOT programs)
    message(FATAL_ERROR "penstock_image(${image}) needs a PIPELINE or COMPONENTS with a body in C++")
  endif()
  set_target_properties(${image} PROPERTIES PENSTOCK_ARGUMENTS "${arguments}" PENSTOCK_PROGRAMS "${programs}")
endfunction()

# penstock_image(NAME REPOSITORY repository [PIPELINE target] [COMPONENTS target...] [BASE path])
#
# Makes the target NAME, which is not part of `all`. It writes the OCI archive NAME.tar, and
# NAME.reference, which names that by digest. The image has every C++ component that PIPELINE and
# COMPONENTS link, with the shared libraries and the glibc that those load on this machine. BASE is
# an image to build on, in the OCI layout: a tar file or a folder.
#
# With a PIPELINE it also writes the script NAME, which brings the image up to date and then runs
# the pipeline's program with it.
function(penstock_image name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "REPOSITORY;PIPELINE;BASE" "COMPONENTS")
  _penstock_check_arguments("penstock_image(${name})" REPOSITORY)

  get_property(root GLOBAL PROPERTY PENSTOCK_ROOT)
  set(tool "${root}/libexec/penstock/machine_image")
  # The release archive has it in the first place, and a conda environment in the second.
  set(patchelf "${root}/libexec/penstock/patchelf")
  if(NOT EXISTS "${patchelf}")
    set(patchelf "${root}/bin/patchelf")
  endif()
  set(out "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set(base_file "")
  if(DEFINED arg_BASE)
    cmake_path(ABSOLUTE_PATH arg_BASE NORMALIZE)
    set(base_file "${arg_BASE}")
    if(IS_DIRECTORY "${arg_BASE}")
      cmake_path(APPEND base_file index.json)
    endif()
  endif()

  add_custom_command(
    OUTPUT "${out}.tar" "${out}.reference"
    COMMAND "${tool}" "prefix=${root}" "patchelf=${patchelf}" "build=${CMAKE_BINARY_DIR}" "out=${out}"
      "repository=${arg_REPOSITORY}" "base=${arg_BASE}" "$<TARGET_PROPERTY:${name},PENSTOCK_ARGUMENTS>"
    DEPENDS "${tool}" ${base_file} "$<TARGET_PROPERTY:${name},PENSTOCK_PROGRAMS>"
    COMMENT "Packing the image ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} DEPENDS "${out}.tar" "${out}.reference")
  # A deferred call reads its arguments late, so they are written into it now.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY \"\${CMAKE_SOURCE_DIR}\"
    CALL _penstock_find_programs ${name} [[${arg_PIPELINE};${arg_COMPONENTS}]])")
  if(NOT DEFINED arg_PIPELINE)
    return()
  endif()

  # The script is no output of the build, since Ninja cannot have a file and a target of one name.
  add_dependencies(${name} ${arg_PIPELINE})
  file(READ "${root}/lib/cmake/Penstock/image.sh.in" script)
  string(CONFIGURE "${script}" script @ONLY)
  set(draft "${out}.parts/script$<CONFIG>")
  file(GENERATE OUTPUT "${draft}" CONTENT "${script}"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  add_custom_command(TARGET ${name} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${draft}" "${out}"
    VERBATIM)
endfunction()
