profgate_module(symbols USES model LIBRARIES Boost::headers dep::elf dep::iberty)
