# The man pages, the pkg-config files, installing and packages. An installation has the layout of
# the build folder, and nothing in it names its own place.

set(MAN ${PROJECT_BINARY_DIR}/share/man)
add_custom_command(
  OUTPUT ${GENERATED}/manual-stamp
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/api/manpages.py ${MAN}/man3
          ${PROJECT_VERSION}
  COMMAND ${CMAKE_COMMAND} -E touch ${GENERATED}/manual-stamp
  DEPENDS ${generator_inputs}
  COMMENT "Generating the man pages")
add_custom_target(manual ALL DEPENDS ${GENERATED}/manual-stamp)
add_dependencies(manual generated)

# Each page, with the other names of its program.
foreach(names "mpiexec;mpirun" "mpicc;mpicxx;mpic++" "parcell")
  list(GET names 0 page)
  foreach(name ${names})
    configure_file(man/${page}.1 ${MAN}/man1/${name}.1 @ONLY)
  endforeach()
endforeach()

foreach(name parcell mpi mpi-c mpi-cxx)
  configure_file(cmake/mpi.pc.in ${LIB}/pkgconfig/${name}.pc @ONLY)
endforeach()

install(TARGETS mpiexec mpicc mpicxx parcell mpi_abi mpi_mpich parcell_swap
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/mpirun ${PROJECT_BINARY_DIR}/bin/mpic++ DESTINATION bin)
install(FILES ${LIB}/libmpich.so.12 ${LIB}/libmpi_abi.a DESTINATION lib)
install(FILES ${standard_include}/mpi.h DESTINATION include)
install(DIRECTORY ${LIB}/pkgconfig DESTINATION lib)
install(DIRECTORY ${MAN} DESTINATION share MESSAGE_NEVER)
install(DIRECTORY docs examples DESTINATION share/doc/parcell MESSAGE_NEVER)
install(FILES LICENSE README.md DESTINATION share/doc/parcell OPTIONAL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME parcell)
set(CPACK_PACKAGE_CONTACT "The Parcell authors")
set(CPACK_PACKAGE_FILE_NAME parcell-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
    "It has the standard ABI and MPICH's, and installs in /opt/parcell, beside any other MPI.")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package.cmake)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfabric1, libpmix2")
include(CPack)
