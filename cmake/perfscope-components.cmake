# Defines perfscope::<component> if its dependency is there, else sets perfscope_NOT_FOUND_MESSAGE.
# The dependency is looked for in the user's project, so an install holds none of its paths.

function(perfscope_component name)
  add_library(perfscope::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(perfscope::${name} INTERFACE perfscope::perfscope ${ARGN})
endfunction()

macro(perfscope_find_component name)
  set(perfscope_missing "")
  if(TARGET perfscope::${name})
  elseif("${name}" STREQUAL "cuda")
    set(perfscope_missing "the CUDA toolkit; set CUDAToolkit_ROOT to where it is")
    find_package(CUDAToolkit QUIET)
    if(CUDAToolkit_FOUND)
      get_target_property(perfscope_cudart CUDA::cudart IMPORTED_LOCATION)
      perfscope_component(cuda ${perfscope_cudart})
      target_include_directories(perfscope::cuda INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
    endif()
  elseif("${name}" STREQUAL "hip")
    # Not find_package(hip), which runs a GPU probe and fails without clang's runtime libraries.
    set(perfscope_missing "HIP (Debian: libamdhip64-dev); set ROCM_PATH to where it is")
    find_path(PERFSCOPE_HIP_INCLUDE_DIR hip/hip_runtime_api.h
      HINTS ${ROCM_PATH} ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
    find_library(PERFSCOPE_HIP_LIBRARY amdhip64
      HINTS ${ROCM_PATH} ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib)
    if(PERFSCOPE_HIP_INCLUDE_DIR AND PERFSCOPE_HIP_LIBRARY)
      perfscope_component(hip ${PERFSCOPE_HIP_LIBRARY})
      target_include_directories(perfscope::hip INTERFACE ${PERFSCOPE_HIP_INCLUDE_DIR})
      target_compile_definitions(perfscope::hip INTERFACE __HIP_PLATFORM_AMD__)
    endif()
  endif()

  if(NOT TARGET perfscope::${name} AND perfscope_missing)
    set(perfscope_NOT_FOUND_MESSAGE "perfscope::${name} needs ${perfscope_missing}.")
  elseif(NOT TARGET perfscope::${name})
    set(perfscope_NOT_FOUND_MESSAGE "perfscope has no component \"${name}\".")
  endif()
endmacro()
