profgate_module(rules USES diff LIBRARIES Boost::headers dep::re2 dep::yaml)
