# The files find the install from their own place, so it can be moved.

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})

function(install_pkg_config name description requires cflags libs)
  configure_file(cmake/perfscope.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# A C or Fortran driver does not link the C++ library by itself.
set(cxx_library -lstdc++)
if("c++" IN_LIST CMAKE_CXX_IMPLICIT_LINK_LIBRARIES)
  set(cxx_library -lc++)
endif()

install_pkg_config(perfscope "${PROJECT_DESCRIPTION}" "" [[-I${includedir}]] "-pthread -ldl")
install_pkg_config(perfscope-compiled "perfscope as a library, for C++, C and Fortran"
  perfscope -DPERFSCOPE_COMPILED
  "-L\${libdir} -Wl,--undefined=perfscope_compiled -lperfscope_compiled ${cxx_library} -lm")
install_pkg_config(perfscope-caliper "Caliper's annotations, recorded by perfscope"
  perfscope-compiled [[-I${includedir}/perfscope/compat]] [[-L${libdir} -lperfscope_caliper]])
