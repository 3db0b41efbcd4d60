# Builds the C library with Cargo and offers it as cullis::cullis. docs/c.md has the routes and options.
cmake_minimum_required(VERSION 3.16)

file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(cullis VERSION ${version} LANGUAGES C
    DESCRIPTION "Culling, budgeted updates and spatial queries for games")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(CULLIS_SHARED "Use the shared library instead of the static one" ${BUILD_SHARED_LIBS})
option(CULLIS_NO_STD "Leave out Rust's standard library: smaller, and links beside other Rust archives" OFF)
option(CULLIS_INSTALL "Add the install rules" ${is_top_level})
set(CULLIS_RUST_TARGET "" CACHE STRING "The Rust target to build for, if it is not the host")

set(cargo_dir "${PROJECT_BINARY_DIR}/cargo")
if(IS_ABSOLUTE "$ENV{CARGO_TARGET_DIR}")
    set(cargo_dir "$ENV{CARGO_TARGET_DIR}")
endif()
set(CULLIS_CARGO_TARGET_DIR "${cargo_dir}" CACHE PATH "Where Cargo builds")

find_program(CULLIS_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT CULLIS_CARGO)
    message(FATAL_ERROR "Building Cullis needs cargo. Install Rust from https://rustup.rs, or set CULLIS_CARGO.")
endif()
if(CMAKE_CROSSCOMPILING AND NOT CULLIS_RUST_TARGET)
    message(FATAL_ERROR "To cross-compile Cullis, set CULLIS_RUST_TARGET, such as aarch64-linux-android.")
endif()

# The names that Cargo gives the library, and the system libraries that an archive needs.
set(runtime_name "")
set(import_name "")
set(system_libraries "")
if(CULLIS_SHARED)
    set(kind SHARED)
    set(crate_type cdylib)
    if(WIN32)
        set(library_name cullis.dll)
        set(import_name libcullis.dll.a)
        if(MSVC)
            set(import_name cullis.dll.lib)
        endif()
    else()
        set(library_name libcullis${CMAKE_SHARED_LIBRARY_SUFFIX})
    endif()
    set(runtime_name ${library_name})
    if(CMAKE_SYSTEM_NAME MATCHES "Linux|BSD")
        set(runtime_name libcullis.so.${PROJECT_VERSION_MAJOR})
    elseif(CMAKE_SYSTEM_NAME STREQUAL "Darwin")
        set(runtime_name libcullis.${PROJECT_VERSION_MAJOR}.dylib)
    endif()
else()
    set(kind STATIC)
    set(crate_type staticlib)
    set(library_name ${CMAKE_STATIC_LIBRARY_PREFIX}cullis${CMAKE_STATIC_LIBRARY_SUFFIX})
    set(runtime_name ${library_name})
    if(WIN32 AND NOT CULLIS_NO_STD)
        set(system_libraries ntdll userenv ws2_32 dbghelp)
    elseif(CMAKE_SYSTEM_NAME MATCHES "Linux|BSD" AND NOT CULLIS_NO_STD)
        set(system_libraries pthread ${CMAKE_DL_LIBS} m)
    elseif(UNIX)
        set(system_libraries m)
    endif()
endif()

# The library is optimised in every configuration: a debug build of a game wants it fast too.
if(CULLIS_NO_STD)
    set(profile engine)
    set(cargo_arguments rustc --no-default-features --crate-type ${crate_type})
else()
    set(profile release)
    set(cargo_arguments build)
endif()
if(CULLIS_RUST_TARGET)
    # Cargo would otherwise link the shared library with the host's compiler.
    list(APPEND cargo_arguments --target ${CULLIS_RUST_TARGET})
    if(NOT MSVC)
        list(APPEND cargo_arguments --config "target.${CULLIS_RUST_TARGET}.linker='${CMAKE_C_COMPILER}'")
    endif()
endif()
get_filename_component(built "${CULLIS_CARGO_TARGET_DIR}/${CULLIS_RUST_TARGET}/${profile}" ABSOLUTE)

set(products ${library_name} ${import_name})
list(TRANSFORM products PREPEND "${built}/")
add_custom_target(cullis_cargo ALL
    COMMAND "${CULLIS_CARGO}" ${cargo_arguments} --locked --package cullis-c --profile ${profile}
        --target-dir "${CULLIS_CARGO_TARGET_DIR}"
    BYPRODUCTS ${products}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

include(cmake/cullis-target.cmake)
cullis_import(${kind} "${built}/${library_name}" "${runtime_name}" "${built}/${import_name}"
    "${PROJECT_SOURCE_DIR}/include" "${system_libraries}")
add_dependencies(cullis::cullis cullis_cargo)

if(CULLIS_INSTALL)
    include(cmake/install.cmake)
endif()
