profgate_module(counter USES model symbols LIBRARIES Boost::headers dep::elf dep::zydis)
