profgate_module(verdict USES attribute policy)
