# What `make install` and the packages hold. The binary itself writes the man pages and completions, from its tables.
# That is a target of the build, so that `sudo make install` after `make` leaves nothing of root's in the build folder.
set(made ${CMAKE_BINARY_DIR}/share)
add_custom_command(
  OUTPUT ${made}/muster.fish
  COMMAND ${CMAKE_COMMAND} -E remove_directory ${made}
  COMMAND muster setup man-pages ${made}/man1
  COMMAND muster completion bash > ${made}/muster
  COMMAND muster completion zsh > ${made}/_muster
  COMMAND muster completion fish > ${made}/muster.fish
  DEPENDS muster
  COMMENT "Writing the man pages and completions")
if(NOT MUSTER_SANITIZE AND NOT MUSTER_FUZZ)
  add_custom_target(manual ALL DEPENDS ${made}/muster.fish)
endif()

install(TARGETS muster)
install(DIRECTORY ${made}/man1 TYPE MAN)
install(FILES ${made}/muster DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${made}/_muster DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ${made}/muster.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md LICENSE NOTICE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
