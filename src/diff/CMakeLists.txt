profgate_module(diff USES match stats LIBRARIES Boost::headers)
