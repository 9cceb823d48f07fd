# Compiles one source with nvcc or hipcc. CMake's own HIP language does not work with Debian's.

set(PERFSCOPE_CUDA_ARCHITECTURE sm_80 CACHE STRING "For the CUDA examples; later GPUs use its PTX")
set(PERFSCOPE_HIP_ARCHITECTURE gfx90a CACHE STRING "For the HIP examples")

perfscope_find_component(cuda)
perfscope_find_component(hip)
find_program(PERFSCOPE_HIPCC hipcc HINTS ${PERFSCOPE_HIP_INCLUDE_DIR}/../bin)

set(perfscope_gpu_compilers "")
if(CUDAToolkit_NVCC_EXECUTABLE)
  list(APPEND perfscope_gpu_compilers cuda)
  set(perfscope_compile_cuda ${CUDAToolkit_NVCC_EXECUTABLE} -arch=${PERFSCOPE_CUDA_ARCHITECTURE}
    $<$<BOOL:${PERFSCOPE_STRICT}>:-Werror=all-warnings> -Xcompiler=-Wall,-Wextra)
endif()
if(PERFSCOPE_HIPCC AND TARGET perfscope::hip)
  list(APPEND perfscope_gpu_compilers hip)
  set(perfscope_compile_hip ${PERFSCOPE_HIPCC} --offload-arch=${PERFSCOPE_HIP_ARCHITECTURE} -x hip
    -fPIE $<$<BOOL:${PERFSCOPE_STRICT}>:-Werror> -Wall -Wextra)
endif()

# The program `name`, linked to the vendor's runtime. Further arguments are compiler flags. Its
# object file is in the property GPU_OBJECT, for linking to the simulator.
function(perfscope_add_gpu_program name vendor source)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS
    COMMAND ${perfscope_compile_${vendor}} -std=c++17 -O2 -DPERFSCOPE_COMPILED ${ARGN}
      -I${PROJECT_SOURCE_DIR}/include -MD -MF ${object}.d -o ${object}
      -c ${CMAKE_CURRENT_SOURCE_DIR}/${source})
  add_executable(${name} ${object})
  target_link_libraries(${name} PRIVATE perfscope::compiled perfscope::${vendor})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX GPU_OBJECT ${object})
endfunction()
