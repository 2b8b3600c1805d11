profgate_module(snapshot USES model LIBRARIES dep::protozero)
