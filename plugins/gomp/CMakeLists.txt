perfscope_add_preloaded_plugin(gomp plugin.cpp)
