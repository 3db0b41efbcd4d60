# Writes an SDK's files for CMake, pkg-config and vcpkg. bindings/c/package sets sdk, platform, version and shared_name.
cmake_minimum_required(VERSION 3.16)
include(CMakePackageConfigHelpers)

set(here "${CMAKE_CURRENT_LIST_DIR}")
set(package_dir "${sdk}/lib/cmake/cullis")

# The SDK's processor and system, in the words of cullis-platform.cmake.
string(REGEX MATCH "^[a-z0-9]+(_64)?" processor "${platform}")
string(REPLACE arm64 aarch64 processor "${processor}")
string(REPLACE wasm wasm32 processor "${processor}")
string(REGEX MATCH "(sim-)?[a-z0-9]+$" system "${platform}")

set(system_libraries "")
set(drop_unused "-Wl,--gc-sections")
set(shared_file "lib/${shared_name}")
set(link_shared "\${libdir}/${shared_name}")
if(system MATCHES "linux|android")
    set(system_libraries m)
elseif(system MATCHES "osx|ios")
    set(drop_unused "-Wl,-dead_strip")
elseif(system STREQUAL "win32")
    set(system_libraries kernel32)
    set(shared_file "bin/${shared_name}")
    set(link_shared "\${libdir}/cullis.dll.lib")
endif()
if(NOT shared_name)
    set(shared_file "")
endif()

configure_file("${here}/cullis-config.cmake.in" "${package_dir}/cullis-config.cmake" @ONLY)
file(COPY "${here}/../../../cmake/cullis-target.cmake" "${here}/../../../cmake/cullis-platform.cmake"
    DESTINATION "${package_dir}")
# The config file checks the platform, and says more about it than the version file could.
write_basic_package_version_file("${package_dir}/cullis-config-version.cmake"
    VERSION ${version} COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

function(write_pkg_config name)
    list(JOIN ARGN " " libraries)
    configure_file("${here}/cullis.pc.in" "${sdk}/lib/pkgconfig/${name}.pc" @ONLY)
endfunction()
list(TRANSFORM system_libraries PREPEND -l OUTPUT_VARIABLE system_flags)
set(link_static "-L\${libdir}" -lcullis)
if(system STREQUAL "android")
    # Only there is the shared library what -lcullis would find.
    set(link_static "\${libdir}/libcullis.a")
endif()
write_pkg_config(cullis ${link_static} ${system_flags} ${drop_unused})
if(shared_name)
    write_pkg_config(cullis-shared "${link_shared}")
endif()

file(SHA256 "${sdk}/lib/libcullis.a" library_hash)
foreach(file portfile.cmake vcpkg.json)
    configure_file("${here}/vcpkg/${file}.in" "${sdk}/vcpkg/cullis/${file}" @ONLY)
endforeach()
file(COPY "${here}/vcpkg/usage" DESTINATION "${sdk}/vcpkg/cullis")
