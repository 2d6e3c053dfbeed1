# The generated files, the core, and the library that puts an ABI in front of it.

set(GENERATED ${PROJECT_BINARY_DIR}/generated)
file(GLOB_RECURSE generator_inputs CONFIGURE_DEPENDS api/*.py api/*.api api/*.txt include/*.in)
file(GLOB chapters CONFIGURE_DEPENDS api/table/*.api)
list(TRANSFORM chapters REPLACE ".*/(.*)\\.api$" "${GENERATED}/entries/\\1.c"
     OUTPUT_VARIABLE entries)

add_custom_command(
  OUTPUT ${GENERATED}/stamp
  BYPRODUCTS ${entries} ${PROJECT_BINARY_DIR}/include/mpi.h ${GENERATED}/parcell/constants.h
             ${GENERATED}/parcell/translations.h
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/api/generate.py ${PROJECT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch ${GENERATED}/stamp
  DEPENDS ${generator_inputs}
  COMMENT "Generating mpi.h and the entry points")
add_custom_target(generated DEPENDS ${GENERATED}/stamp)

# What any file that includes the core's headers is compiled with.
add_library(core_headers INTERFACE)
target_include_directories(core_headers INTERFACE src ${GENERATED})
target_compile_definitions(core_headers INTERFACE PARCELL_VERSION="${PROJECT_VERSION}")
target_link_libraries(core_headers INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "^${PROJECT_SOURCE_DIR}/src/(abi|launcher|tool)/")

# A static library, so that mpiexec and the unit tests take only the files that they use.
add_library(core STATIC ${core_sources})
target_link_libraries(core PUBLIC core_headers)
add_dependencies(core generated)

file(GLOB abi_sources CONFIGURE_DEPENDS src/abi/*.c src/abi/standard/*.c)
set_source_files_properties(${entries} PROPERTIES GENERATED ON COMPILE_OPTIONS
                                                  -Wno-unused-parameter)
add_library(mpi_abi SHARED ${entries} ${abi_sources})
target_include_directories(mpi_abi PUBLIC ${PROJECT_BINARY_DIR}/include PRIVATE src/abi/standard)
target_link_libraries(mpi_abi PRIVATE core)
set_target_properties(mpi_abi PROPERTIES SOVERSION 1)
