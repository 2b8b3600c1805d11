profgate_module(attribute USES diff LIBRARIES Boost::headers)
