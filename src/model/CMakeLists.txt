profgate_module(model USES util LIBRARIES Boost::headers)
