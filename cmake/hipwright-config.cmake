# find_package(hipwright) gives the program as the target hipwright::hipwright, an installation's
# libraries as hipwright::runtime and hipwright::kernels, and one function:
#
#   hipwright_translate(<target> [FOLDER <dir>] [OUTPUT_DIRECTORY <dir>] [PATCHES <dir>]
#                       [OPTIONS <option>...])
#
# It replaces the target's C, C++ and CUDA sources by their ports, which each build keeps up to
# date. Call it in the target's own directory, after its sources and include directories are given.
#
#   FOLDER            translate all of this folder, so that paths in patches start there; without
#                     it, the target's sources and the headers that they include
#   OUTPUT_DIRECTORY  where the ports go; <target>.hip in the build directory by default
#   PATCHES           a folder of patches to apply
#   OPTIONS           more options for `hipwright translate`

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(hipwright_FOUND FALSE)
  set(hipwright_NOT_FOUND_MESSAGE "hipwright needs CMake 3.21 or newer")
  return()
endif()

# The first place is an installation's, the second a checkout's.
find_program(HIPWRIGHT_EXECUTABLE hipwright NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  PATHS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../build/bin")
if(NOT HIPWRIGHT_EXECUTABLE)
  set(hipwright_FOUND FALSE)
  set(hipwright_NOT_FOUND_MESSAGE "the program is missing: build it, or set HIPWRIGHT_EXECUTABLE")
  return()
endif()

if(NOT TARGET hipwright::hipwright)
  add_executable(hipwright::hipwright IMPORTED)
  set_target_properties(hipwright::hipwright PROPERTIES IMPORTED_LOCATION "${HIPWRIGHT_EXECUTABLE}")
endif()

get_filename_component(_hipwright_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(EXISTS "${_hipwright_prefix}/lib/libhw_runtime.so" AND NOT TARGET hipwright::runtime)
  foreach(_hipwright_library runtime kernels)
    add_library(hipwright::${_hipwright_library} SHARED IMPORTED)
    set_target_properties(hipwright::${_hipwright_library} PROPERTIES
      IMPORTED_LOCATION "${_hipwright_prefix}/lib/libhw_${_hipwright_library}.so"
      INTERFACE_INCLUDE_DIRECTORIES "${_hipwright_prefix}/include/hipwright")
  endforeach()
  set_property(TARGET hipwright::kernels PROPERTY INTERFACE_LINK_LIBRARIES hipwright::runtime)
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# Parts the target's sources into those to port, as absolute paths, and the rest.
function(_hipwright_sort_sources target folder ported_variable kept_variable)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  set(ported)
  set(kept)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(IS_PREFIX folder "${path}" is_inside)
    if(source MATCHES "\\.(cu|cuh|c|cc|cpp|cxx|h|hh|hpp|hxx)$" AND EXISTS "${path}" AND is_inside)
      list(APPEND ported "${path}")
    elseif(source MATCHES "\\.cu(>|$)")
      message(FATAL_ERROR "hipwright_translate: ${source} cannot be ported, because it is outside "
        "FOLDER, in a generator expression, or not there when CMake runs")
    else()
      list(APPEND kept "${source}")
    endif()
  endforeach()
  if(NOT ported)
    message(FATAL_ERROR "hipwright_translate: ${target} has no source to port")
  endif()
  set(${ported_variable} "${ported}" PARENT_SCOPE)
  set(${kept_variable} "${kept}" PARENT_SCOPE)
endfunction()

# Each named file lands at its path below the deepest folder that holds them all.
function(_hipwright_common_folder files variable)
  list(GET files 0 folder)
  cmake_path(GET folder PARENT_PATH folder)
  foreach(file IN LISTS files)
    cmake_path(IS_PREFIX folder "${file}" is_inside)
    while(NOT is_inside)
      cmake_path(GET folder PARENT_PATH folder)
      cmake_path(IS_PREFIX folder "${file}" is_inside)
    endwhile()
  endforeach()
  set(${variable} "${folder}" PARENT_SCOPE)
endfunction()

# The include directories that are known before generator expressions are evaluated.
function(_hipwright_plain_includes target variable)
  get_property(folders TARGET ${target} PROPERTY INCLUDE_DIRECTORIES)
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    if(TARGET "${library}")
      get_property(more TARGET ${library} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
      list(APPEND folders ${more})
    endif()
  endforeach()
  list(TRANSFORM folders REPLACE "^\\$<BUILD_INTERFACE:([^$]*)>$" "\\1")
  string(GENEX_STRIP "${folders}" folders)
  set(${variable} "${folders}" PARENT_SCOPE)
endfunction()

# Include directories in the translated folder lead to their ports first.
function(_hipwright_redirect_includes target includes root output)
  set(redirected)
  foreach(folder IN LISTS includes)
    cmake_path(IS_PREFIX root "${folder}" NORMALIZE is_inside)
    if(is_inside)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${root}")
      list(APPEND redirected "${output}/${folder}")
    endif()
  endforeach()
  target_include_directories(${target} BEFORE PRIVATE ${redirected})
endfunction()

# A port keeps its source's flags. A .cu is HIP if that language is enabled, and else goes to the
# C++ compiler, which must then be hipcc.
function(_hipwright_describe_port source port)
  foreach(name COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES HEADER_FILE_ONLY)
    get_property(value SOURCE "${source}" PROPERTY ${name})
    set_property(SOURCE "${port}" PROPERTY ${name} ${value})
  endforeach()
  get_property(language SOURCE "${source}" PROPERTY LANGUAGE)
  if(NOT source MATCHES "\\.cu$" AND NOT language STREQUAL "CUDA")
    set_property(SOURCE "${port}" APPEND PROPERTY COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__)
  elseif(CMAKE_HIP_COMPILER_LOADED)
    set_property(SOURCE "${port}" PROPERTY LANGUAGE HIP)
  else()
    set_property(SOURCE "${port}" PROPERTY LANGUAGE CXX)
    set_property(SOURCE "${port}" APPEND PROPERTY COMPILE_OPTIONS -xhip)
  endif()
endfunction()

# For Ninja, the files that a translation has put into the output folder.
function(_hipwright_list_generated output variable)
  set(byproducts)
  if(CMAKE_GENERATOR MATCHES Ninja)
    string(REGEX REPLACE "[][*?]" "[\\0]" literal "${output}")
    file(GLOB_RECURSE present CONFIGURE_DEPENDS "${literal}/*")
    set(manifest "")
    if(EXISTS "${output}/.hipwright-manifest.json")
      file(READ "${output}/.hipwright-manifest.json" manifest)
    endif()
    # A file that was put there by hand is not for `clean` to remove.
    foreach(file IN LISTS present)
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${output}" OUTPUT_VARIABLE place)
      string(FIND "${manifest}" "{\"path\": \"${place}\"" position)
      if(position GREATER -1)
        list(APPEND byproducts "${file}")
      endif()
    endforeach()
  endif()
  set(${variable} "${byproducts}" PARENT_SCOPE)
endfunction()

# The step of each build that runs `hipwright translate` with these arguments.
function(_hipwright_add_step target output arguments byproducts)
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${target}.hipwright.d")
  # CMake's Makefiles only ever add to what they know of a depfile, so a header that is gone would
  # keep the step out of date for good.
  set(memory "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}_hipwright.dir/compiler_depend.internal")
  set(all_includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  string(REGEX REPLACE "[^A-Za-z0-9/]" "." pattern "${output}")
  set(all_includes "$<FILTER:${all_includes},EXCLUDE,^${pattern}(/|$)>")
  add_custom_command(OUTPUT "${depfile}" BYPRODUCTS ${byproducts} DEPFILE "${depfile}"
    DEPENDS "${HIPWRIGHT_EXECUTABLE}"
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${memory}"
    COMMAND "${HIPWRIGHT_EXECUTABLE}" translate ${arguments} --depfile "${depfile}"
      "$<$<BOOL:${all_includes}>:-I$<JOIN:${all_includes},;-I>>"
    COMMENT "Porting ${target} to HIP" COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}_hipwright DEPENDS "${depfile}")
  add_dependencies(${target} ${target}_hipwright)
endfunction()

function(hipwright_translate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;OUTPUT_DIRECTORY;PATCHES" OPTIONS)
  get_property(home TARGET ${target} PROPERTY SOURCE_DIR)
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "hipwright_translate: cannot make sense of "
      "${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
  elseif(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "hipwright_translate: call it in ${home}, where ${target} is made")
  endif()

  set(output "${target}.hip")
  if(DEFINED arg_OUTPUT_DIRECTORY)
    set(output "${arg_OUTPUT_DIRECTORY}")
  endif()
  get_filename_component(output "${output}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")

  if(DEFINED arg_FOLDER)
    get_filename_component(root "${arg_FOLDER}" ABSOLUTE)
    _hipwright_sort_sources(${target} "${root}" sources kept)
    set(arguments "${root}")
    cmake_path(IS_PREFIX root "${CMAKE_BINARY_DIR}" holds_build)
    if(holds_build)
      cmake_path(RELATIVE_PATH CMAKE_BINARY_DIR BASE_DIRECTORY "${root}" OUTPUT_VARIABLE build)
      list(APPEND arguments --exclude "./${build}")
    endif()
  else()
    _hipwright_sort_sources(${target} / sources kept)
    _hipwright_common_folder("${sources}" root)
    set(arguments ${sources})
  endif()
  list(APPEND arguments -o "${output}" --quiet ${arg_OPTIONS})
  if(DEFINED arg_PATCHES)
    get_filename_component(patches "${arg_PATCHES}" ABSOLUTE)
    list(APPEND arguments --patches "${patches}")
  endif()

  # Ninja must know every file that the step may change, or objects lag a build behind their
  # headers. A first translation shows which they are, and CMake runs again if that list changes.
  # Whatever goes wrong here is reported by the build.
  _hipwright_plain_includes(${target} includes)
  if(NOT EXISTS "${output}/.hipwright-manifest.json")
    list(TRANSFORM includes PREPEND -I OUTPUT_VARIABLE flags)
    execute_process(COMMAND "${HIPWRIGHT_EXECUTABLE}" translate ${arguments} ${flags}
      WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" ERROR_QUIET)
  endif()
  _hipwright_list_generated("${output}" byproducts)

  set(ports)
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${root}" OUTPUT_VARIABLE place)
    list(APPEND ports "${output}/${place}")
    _hipwright_describe_port("${source}" "${output}/${place}")
  endforeach()
  list(APPEND byproducts ${ports})
  list(REMOVE_DUPLICATES byproducts)

  _hipwright_add_step(${target} "${output}" "${arguments}" "${byproducts}")
  set_property(TARGET ${target} PROPERTY SOURCES ${ports} ${kept})
  if(DEFINED arg_FOLDER)
    _hipwright_redirect_includes(${target} "${includes}" "${root}" "${output}")
  endif()
endfunction()

cmake_policy(POP)
