# What `cmake --install` copies, and the packages that ci/package makes of it.
set(profgate_data "${CMAKE_INSTALL_DATADIR}/profgate")
set(generated "${PROJECT_BINARY_DIR}/generated")

install(TARGETS profgate)
install(FILES include/profgate/regions.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/profgate")
install(DIRECTORY rules examples DESTINATION "${profgate_data}" USE_SOURCE_PERMISSIONS)
install(DIRECTORY ci/gitlab ci/jenkins DESTINATION "${profgate_data}/examples")
install(DIRECTORY docs TYPE DOC)
install(FILES README.md "${PROJECT_BINARY_DIR}/THIRD-PARTY-NOTICES" TYPE DOC OPTIONAL)
install(FILES LICENSE TYPE DOC RENAME copyright)

install(CODE "file(MAKE_DIRECTORY [[${generated}]])
              set(kinds man bash zsh)
              set(names profgate.1 profgate.bash _profgate)
              foreach(kind name IN ZIP_LISTS kinds names)
                execute_process(COMMAND [[$<TARGET_FILE:profgate>]] generate \${kind}
                                OUTPUT_FILE \"${generated}/\${name}\" COMMAND_ERROR_IS_FATAL ANY)
              endforeach()
              execute_process(COMMAND gzip -9nf [[${generated}/profgate.1]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES "${generated}/profgate.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${generated}/profgate.bash" RENAME profgate
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
# Debian's zsh looks here under /usr, and in site-functions under any other prefix.
install(CODE "set(zsh site-functions)
              if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
                set(zsh vendor-completions)
              endif()
              file(INSTALL [[${generated}/_profgate]]
                   DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${zsh}\")")

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME "profgate-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The profgate authors")
set(CPACK_PACKAGE_HOMEPAGE_URL "https://github.com/profgate/profgate")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_HOMEPAGE "${CPACK_PACKAGE_HOMEPAGE_URL}")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Compares two profiles function by function, and fails the build when a hot path
gets slower, naming the function and the line.")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, valgrind")
include(CPack)
