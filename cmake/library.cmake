# The generated files, the core, and the libraries that put an ABI in front of it.

set(GENERATED ${PROJECT_BINARY_DIR}/generated)
set(LIB ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(standard_include ${PROJECT_BINARY_DIR}/include)
set(mpich_include ${GENERATED}/mpich/include)
file(GLOB_RECURSE generator_inputs CONFIGURE_DEPENDS api/*.py api/*.api api/*.txt include/*.in)

add_custom_command(
  OUTPUT ${GENERATED}/stamp
  BYPRODUCTS ${GENERATED}/parcell/constants.h ${GENERATED}/parcell/translations.h
             ${standard_include}/mpi.h ${GENERATED}/standard/hot.c ${GENERATED}/standard/cold.c
             ${mpich_include}/mpi.h ${GENERATED}/mpich/hot.c ${GENERATED}/mpich/cold.c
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

# On the message path, merging small stores and loads into vectors only makes them stall.
set(short_path ${core_sources})
list(FILTER short_path INCLUDE REGEX "/src/(message|transport)/")
set_source_files_properties(${short_path} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

# A static library, so that mpiexec and the unit tests take only the files that they use.
add_library(core STATIC ${core_sources})
target_link_libraries(core PUBLIC core_headers)
add_dependencies(core generated)

function(parcell_add_library name abi)
  file(GLOB sources CONFIGURE_DEPENDS src/abi/*.c src/abi/${abi}/*.c)
  set(hot ${GENERATED}/${abi}/hot.c)
  set(cold ${GENERATED}/${abi}/cold.c)
  set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS
                                                "-Wno-unused-parameter;-fno-tree-slp-vectorize")
  # Hundreds of functions that share their checks: small, and quick to compile.
  set_source_files_properties(${cold} PROPERTIES COMPILE_OPTIONS
                                                 "-Wno-unused-parameter;-Og;-fno-inline")
  add_library(${abi}_entries OBJECT ${cold} ${hot} ${sources})
  target_include_directories(${abi}_entries PRIVATE ${${abi}_include} src/abi/${abi})
  target_link_libraries(${abi}_entries PRIVATE core_headers)
  add_dependencies(${abi}_entries generated)

  add_library(${name} SHARED $<TARGET_OBJECTS:${abi}_entries>)
  target_include_directories(${name} INTERFACE ${${abi}_include})
  target_link_libraries(${name} PRIVATE core)
  target_link_options(${name} PRIVATE LINKER:-O1,--as-needed)
  if(NOT PARCELL_SANITIZE) # Clang leaves a sanitizer's runtime to the program
    target_link_options(${name} PRIVATE LINKER:-z,defs)
  endif()
endfunction()

parcell_add_library(mpi_abi standard)
set_target_properties(mpi_abi PROPERTIES SOVERSION 1)

# For binaries that exist already, so there is no libmpi.so to link new ones with.
parcell_add_library(mpi_mpich mpich)
set_target_properties(mpi_mpich PROPERTIES OUTPUT_NAME mpi SUFFIX .so.12)
add_custom_command(TARGET mpi_mpich POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libmpi.so.12 ${LIB}/libmpich.so.12)

# For `mpicc -static`: one object, in which only the exported names can clash with a program's.
add_custom_command(
  OUTPUT ${LIB}/libmpi_abi.a
  COMMAND ${CMAKE_LINKER} -r -S -o parcell.o -u MOC_Init -u MOC_Send -u MOC_Barrier
          $<TARGET_OBJECTS:standard_entries> $<TARGET_FILE:core>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden parcell.o
  COMMAND ${CMAKE_COMMAND} -E rm -f ${LIB}/libmpi_abi.a
  COMMAND ${CMAKE_AR} rcs ${LIB}/libmpi_abi.a parcell.o
  DEPENDS mpi_abi
  COMMAND_EXPAND_LISTS
  COMMENT "Making libmpi_abi.a")
add_custom_target(mpi_static ALL DEPENDS ${LIB}/libmpi_abi.a)

# What mpiexec puts in LD_AUDIT. It may use no other library, nor a sanitizer's.
add_library(parcell_swap MODULE src/launcher/audit/swap.c src/launcher/audit/thread_storage.c)
target_include_directories(parcell_swap PRIVATE src)
target_compile_options(parcell_swap PRIVATE -ffreestanding -fno-stack-protector -fno-sanitize=all)
target_link_options(parcell_swap PRIVATE -nostdlib -fno-sanitize=all
                    LINKER:-z,defs,-z,norelro,-z,noseparate-code)

add_custom_target(libraries)
add_dependencies(libraries mpi_abi mpi_mpich mpi_static parcell_swap)
