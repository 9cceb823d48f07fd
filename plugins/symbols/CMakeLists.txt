find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(libdw QUIET IMPORTED_TARGET libdw)
endif()
if(NOT libdw_FOUND)
  message(WARNING "Functions and OpenMP constructs get no names: that needs elfutils. On Debian:\n"
    "  apt install libdw-dev pkgconf")
  return()
endif()

add_library(perfscope_symbols SHARED plugin.cpp)
target_link_libraries(perfscope_symbols PRIVATE perfscope::perfscope PkgConfig::libdw)
perfscope_set_up_plugin(perfscope_symbols)
perfscope_keep_cxx_library_private(perfscope_symbols)
