# find_package(spvforge) gives spvforge::spvforge, the shared library, and spvforge::static.
get_filename_component(_spvforge_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET spvforge::spvforge)
  add_library(spvforge::spvforge SHARED IMPORTED)
  set_target_properties(spvforge::spvforge PROPERTIES
    IMPORTED_LOCATION "${_spvforge_prefix}/lib/libspvforge${CMAKE_SHARED_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${_spvforge_prefix}/include")

  add_library(spvforge::static STATIC IMPORTED)
  set_target_properties(spvforge::static PROPERTIES
    IMPORTED_LOCATION "${_spvforge_prefix}/lib/libspvforge.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_spvforge_prefix}/include"
    INTERFACE_LINK_LIBRARIES "@SYSTEM_LIBRARIES@")
endif()

unset(_spvforge_prefix)
