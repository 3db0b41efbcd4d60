# Installs the library, its headers, and files for find_package and pkg-config that can move with them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(library_dir "${CMAKE_INSTALL_LIBDIR}")
if(import_name)
    set(library_dir "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${built}/${import_name}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
install(FILES "${built}/${library_name}" DESTINATION "${library_dir}" RENAME ${runtime_name})
if(NOT runtime_name STREQUAL library_name)
    file(CREATE_LINK ${runtime_name} "${PROJECT_BINARY_DIR}/${library_name}" SYMBOLIC)
    install(FILES "${PROJECT_BINARY_DIR}/${library_name}" DESTINATION "${library_dir}")
endif()
install(FILES include/cullis.h include/cullis.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/cullis")
configure_package_config_file(cmake/cullis-config.cmake.in cullis-config.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS library_dir CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(cullis-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/cullis-target.cmake "${PROJECT_BINARY_DIR}/cullis-config.cmake"
    "${PROJECT_BINARY_DIR}/cullis-config-version.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM system_libraries PREPEND " -l" OUTPUT_VARIABLE system_flags)
list(JOIN system_flags "" system_flags)
configure_file(cmake/cullis.pc.in cullis.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cullis.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
