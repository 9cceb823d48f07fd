add_library(perfscope_heap SHARED plugin.cpp)
add_library(perfscope::heap ALIAS perfscope_heap)
target_link_libraries(perfscope_heap PUBLIC perfscope PRIVATE perfscope_plugin_common)
target_compile_options(perfscope_heap PRIVATE -O2 -fno-builtin)
target_link_options(perfscope_heap
  PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,now
  # The plugin must come before the allocator, in whatever order a program lists them.
  INTERFACE "SHELL:-Wl,--push-state,--no-as-needed \"$<TARGET_FILE:perfscope::heap>\" -Wl,--pop-state")
set_target_properties(perfscope_heap PROPERTIES
  EXPORT_NAME heap CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

if(PERFSCOPE_INSTALL)
  install(TARGETS perfscope_heap EXPORT perfscope-heap-targets)
  install(EXPORT perfscope-heap-targets NAMESPACE perfscope::
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/perfscope)
endif()
