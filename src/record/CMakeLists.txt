profgate_module(record USES counter harness readers verdict LIBRARIES Boost::headers dep::re2 Threads::Threads)

# The package behind find_package(profgate). It holds no library, so it serves any architecture.
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/profgate")
configure_package_config_file(cmake/profgate-config.cmake.in profgate-config.cmake
                              INSTALL_DESTINATION "${package_folder}" PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(profgate-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/profgate-config.cmake"
              "${CMAKE_CURRENT_BINARY_DIR}/profgate-config-version.cmake" cmake/profgate-functions.cmake
        DESTINATION "${package_folder}")
