# The text under catalog/ is compiled into the binary.
file(GLOB base_sources CONFIGURE_DEPENDS src/core/base/*.c)
add_executable(pack_catalog tools/pack_catalog.c ${base_sources})
target_include_directories(pack_catalog PRIVATE src)
target_link_libraries(pack_catalog PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB_RECURSE catalog_files CONFIGURE_DEPENDS catalog/*.txt)
set(packed ${CMAKE_BINARY_DIR}/generated/bundled_frames.c)
add_custom_command(OUTPUT ${packed} COMMAND pack_catalog ${packed} ${catalog_files}
                   DEPENDS pack_catalog ${catalog_files} COMMENT "Packing the catalog")
target_sources(muster_internal PRIVATE ${packed})
