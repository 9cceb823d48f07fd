# What scripts/lint needs to check every header. None of it is part of the default build.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include/*.h*
  ${PROJECT_SOURCE_DIR}/backends/*.hpp ${PROJECT_SOURCE_DIR}/exporters/*.hpp)
foreach(header IN LISTS headers)
  string(MAKE_C_IDENTIFIER ${header} name)
  string(APPEND modules "module ${name} { header \"${PROJECT_SOURCE_DIR}/${header}\" export * }\n")
  string(REGEX MATCH "hip|disabled" group ${header})  # These clash with the rest.
  string(APPEND includes_${group} "#include \"${PROJECT_SOURCE_DIR}/${header}\"\n")
endforeach()

# For clang-tidy.
file(CONFIGURE OUTPUT most.cpp CONTENT "${includes_}")
file(CONFIGURE OUTPUT hip.cpp CONTENT "${includes_hip}")
file(CONFIGURE OUTPUT disabled.cpp CONTENT "#define PERFSCOPE_DISABLE\n${includes_disabled}")
add_library(all_headers OBJECT EXCLUDE_FROM_ALL most.cpp hip.cpp disabled.cpp)
target_compile_definitions(all_headers PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(all_headers PRIVATE perfscope::perfscope $<TARGET_NAME_IF_EXISTS:simulated_cuda>
  $<TARGET_NAME_IF_EXISTS:perfscope::kokkos>)

# Each header is a module that sees only what it includes. That takes a fifth of the time of compiling
# each one alone, but needs a recent clang.
file(CONFIGURE OUTPUT headers.modulemap CONTENT "module perfscope {\n${modules}}\n")
set(folders "$<FILTER:$<TARGET_PROPERTY:all_headers,INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
add_custom_target(headers_alone COMMAND_EXPAND_LISTS VERBATIM
  COMMAND clang++-22 -std=c++17 -DPERFSCOPE_COMPILED -D__HIP_PLATFORM_AMD__ "-isystem$<JOIN:${folders},;-isystem>"
    -fmodules -fno-implicit-module-maps -fmodule-name=perfscope -Xclang -fmodules-local-submodule-visibility
    -w -Xclang -emit-module -x c++ -c headers.modulemap -o headers.pcm)
