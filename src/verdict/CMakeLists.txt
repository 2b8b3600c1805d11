profgate_module(verdict USES attribute counter policy)
