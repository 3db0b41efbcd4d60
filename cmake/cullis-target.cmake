# Defines cullis::cullis, alike for a build from source and for an installed package.
function(cullis_import kind library runtime_name import_library include_dir system_libraries)
    add_library(cullis::cullis ${kind} IMPORTED GLOBAL)
    set_target_properties(cullis::cullis PROPERTIES
        IMPORTED_LOCATION "${library}"
        INTERFACE_INCLUDE_DIRECTORIES "${include_dir}"
        INTERFACE_LINK_LIBRARIES "${system_libraries}")
    if(kind STREQUAL "STATIC")
        return()
    elseif(WIN32)
        set_target_properties(cullis::cullis PROPERTIES IMPORTED_IMPLIB "${import_library}")
    elseif(APPLE)
        set_target_properties(cullis::cullis PROPERTIES IMPORTED_SONAME "@rpath/${runtime_name}")
    else()
        set_target_properties(cullis::cullis PROPERTIES IMPORTED_SONAME "${runtime_name}")
    endif()
endfunction()
