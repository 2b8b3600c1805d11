profgate_module(record USES readers rules LIBRARIES Boost::headers)
