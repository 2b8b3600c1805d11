profgate_module(stats USES util LIBRARIES Boost::headers)
