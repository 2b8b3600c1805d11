profgate_embed(rules/default.yml rules/relaxed.yml rules/strict.yml)
profgate_module(policy USES match stats LIBRARIES Boost::headers dep::re2 dep::yaml)
