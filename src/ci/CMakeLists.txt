profgate_module(ci USES history record LIBRARIES Boost::json)
