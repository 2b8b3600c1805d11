profgate_module(history USES readers rules LIBRARIES Boost::headers dep::protozero dep::re2)
