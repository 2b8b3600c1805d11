profgate_module(symbols USES util LIBRARIES Boost::headers dep::elf dep::iberty)
