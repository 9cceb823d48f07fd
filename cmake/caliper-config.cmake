# Answers a program's own find_package(caliper), if caliper_DIR names this folder.

find_package(perfscope REQUIRED CONFIG PATHS ${CMAKE_CURRENT_LIST_DIR}/.. NO_DEFAULT_PATH)
get_target_property(caliper_INCLUDE_DIR perfscope::caliper INTERFACE_INCLUDE_DIRECTORIES)
if(NOT TARGET caliper)
  add_library(caliper INTERFACE IMPORTED)
  target_link_libraries(caliper INTERFACE perfscope::caliper)
endif()
