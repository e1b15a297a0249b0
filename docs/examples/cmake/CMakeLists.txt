# Optimises each module in shaders/, again only when it, a pipeline, a family, a plugin or spvforge changes.
#
#     cmake -G Ninja -B build && ninja -C build
cmake_minimum_required(VERSION 3.21)
project(shaders NONE)

find_program(SPVFORGE spvforge REQUIRED)
set(SPVFORGE_FLAGS "" CACHE STRING "More flags, separated by semicolons")

file(GLOB modules CONFIGURE_DEPENDS shaders/*.spv shaders/*.spvasm)
foreach(module IN LISTS modules)
    cmake_path(GET module STEM LAST_ONLY name)
    set(output "${PROJECT_BINARY_DIR}/${name}.spv")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND "${SPVFORGE}" --pipeline "${PROJECT_SOURCE_DIR}/pipeline.toml" ${SPVFORGE_FLAGS}
                "${module}" -o "${output}" --depfile "${output}.d"
        DEPFILE "${output}.d"
        COMMENT "Optimising ${name}"
        VERBATIM)
    list(APPEND outputs "${output}")
endforeach()
add_custom_target(optimised ALL DEPENDS ${outputs})
