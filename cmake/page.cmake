# The HTML report's style and script are compiled into the binary. The scripts are joined in this order.
set(page_folder ${PROJECT_SOURCE_DIR}/src/app/report/page)
set(page_style ${page_folder}/style.css)
set(page_script dom.js summary.js matrix.js findings.js fleet.js main.js)
list(TRANSFORM page_script PREPEND ${page_folder}/)

foreach(name page_style page_script)
  set(embedded ${CMAKE_BINARY_DIR}/generated/${name}.c)
  set(embedder ${PROJECT_SOURCE_DIR}/tools/embed_asset.cmake)
  add_custom_command(OUTPUT ${embedded}
                     COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DINPUTS=${${name}}" -DOUTPUT=${embedded} -P ${embedder}
                     DEPENDS ${embedder} ${${name}} COMMENT "Embedding ${name}" VERBATIM)
  target_sources(muster_internal PRIVATE ${embedded})
endforeach()
