# What `cmake --install` and the Debian package hold.
include(GNUInstallDirs)
include(library.cmake)

set(manual ${CMAKE_CURRENT_BINARY_DIR}/rocetune.1.gz)
add_custom_command(
  OUTPUT ${manual}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:rocetune> ${manual}
  DEPENDS rocetune manual.sh)
add_custom_target(manual ALL DEPENDS ${manual})

foreach(program rocetune rocetune-mpi)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # for the serial OpenBLAS
    install(TARGETS ${program})
  endif()
endforeach()
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME rocetune DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/rocetune USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN *.db* EXCLUDE)
install(DIRECTORY ../docs TYPE DOC)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The rocetune project")
set(CPACK_PACKAGE_DESCRIPTION "Searches ECN, DCQCN and communication settings for a training job, by simulation.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-serial)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, openmpi-bin, python3, python3-optuna")
include(CPack)
