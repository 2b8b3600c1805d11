# What `cmake --install` copies.
install(TARGETS profgate)
