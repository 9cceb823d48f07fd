perfscope_add_preloaded_plugin(io plugin.cpp)
