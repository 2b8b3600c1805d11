profgate_module(readers USES model snapshot symbols LIBRARIES Boost::json dep::protozero dep::re2)
