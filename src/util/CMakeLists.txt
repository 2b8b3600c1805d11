profgate_module(util LIBRARIES Boost::headers dep::re2 dep::zlib Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS PROFGATE_VERSION="${PROJECT_VERSION}")
