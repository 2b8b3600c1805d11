profgate_module(history USES readers verdict LIBRARIES Boost::headers dep::protozero dep::re2)
