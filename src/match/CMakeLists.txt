profgate_module(match USES model symbols LIBRARIES Boost::headers)
