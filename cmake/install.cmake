include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/perfscope)

# In the checkout, include/perfscope/{backends,exporters} only forward to the real headers.
install(DIRECTORY include/ TYPE INCLUDE REGEX "include/perfscope/(backends|exporters)$" EXCLUDE)
install(DIRECTORY backends exporters DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/perfscope)
install(FILES docs/profile.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/perfscope)

install(TARGETS perfscope perfscope_compiled EXPORT perfscope)
install(EXPORT perfscope NAMESPACE perfscope:: FILE perfscope-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(perfscope-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/perfscope-config.cmake cmake/perfscope-components.cmake
  ${PROJECT_BINARY_DIR}/perfscope-config-version.cmake DESTINATION ${package_dir})
