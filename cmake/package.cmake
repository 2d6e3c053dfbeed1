# CPack reads this once for each kind of package.

if(CPACK_GENERATOR STREQUAL "DEB")
  # In /usr, its libmpich.so.12 and mpicc would displace those of the system's own MPI.
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/parcell)
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" libc "${libc}")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc})")
endif()
