profgate_module(report USES history rules LIBRARIES Boost::json dep::pugixml)
