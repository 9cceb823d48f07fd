perfscope_add_plugin(kokkos plugin.cpp)
