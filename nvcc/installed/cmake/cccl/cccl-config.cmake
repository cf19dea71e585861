# CCCL's package, for a toolkit root of hipwright: hipCUB, rocThrust and the support headers are
# found by the root's compilers, so the targets carry no more than the root's include folder.
get_filename_component(_hipwright_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

foreach(_hipwright_target CCCL::CCCL CCCL::CUB CCCL::Thrust CCCL::libcudacxx CUB::CUB
        libcudacxx::libcudacxx)
  if(NOT TARGET ${_hipwright_target})
    add_library(${_hipwright_target} INTERFACE IMPORTED GLOBAL)
    set_target_properties(${_hipwright_target} PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${_hipwright_root}/include")
  endif()
endforeach()

# thrust_create_target(NAME [HOST system] [DEVICE system] ...)
function(thrust_create_target name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "HOST;DEVICE" "")
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(${name} INTERFACE CCCL::Thrust)
  foreach(side HOST DEVICE)
    if(given_${side} AND NOT given_${side} STREQUAL "CUDA")
      target_compile_definitions(${name} INTERFACE
        THRUST_${side}_SYSTEM=THRUST_${side}_SYSTEM_${given_${side}})
    endif()
    if(given_${side} STREQUAL "OMP")
      find_package(OpenMP REQUIRED)
      target_link_libraries(${name} INTERFACE OpenMP::OpenMP_CXX)
    elseif(given_${side} STREQUAL "TBB")
      find_package(TBB REQUIRED)
      target_link_libraries(${name} INTERFACE TBB::tbb)
    endif()
  endforeach()
endfunction()
