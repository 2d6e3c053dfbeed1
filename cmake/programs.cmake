# mpiexec, the compiler wrappers and the parcell tool.

function(parcell_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE core)
endfunction()

file(GLOB launcher_sources CONFIGURE_DEPENDS src/launcher/*.c)
parcell_add_program(mpiexec ${launcher_sources})
add_custom_command(TARGET mpiexec POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink mpiexec $<TARGET_FILE_DIR:mpiexec>/mpirun)

# Loading libc would be a good part of the time that a short job takes.
include(CheckLinkerFlag)
check_linker_flag(C -static PARCELL_HAS_STATIC_LIBC)
if(PARCELL_HAS_STATIC_LIBC AND NOT PARCELL_SANITIZE)
  target_link_options(mpiexec PRIVATE -static)
endif()

function(parcell_add_wrapper name compiler variable flag)
  parcell_add_program(${name} src/tool/wrapper.c)
  if(PARCELL_SANITIZE)
    string(APPEND compiler " -fsanitize=${PARCELL_SANITIZE}")
  endif()
  target_compile_definitions(${name} PRIVATE WRAPPER_COMPILER="${compiler}"
                             WRAPPER_VARIABLE="${variable}" WRAPPER_FLAG="${flag}")
endfunction()

parcell_add_wrapper(mpicc cc MPI_CC -cc=)
parcell_add_wrapper(mpicxx c++ MPI_CXX -cxx=)
add_custom_command(TARGET mpicxx POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink mpicxx $<TARGET_FILE_DIR:mpicxx>/mpic++)

file(GLOB tool_sources CONFIGURE_DEPENDS src/tool/*.c)
list(FILTER tool_sources EXCLUDE REGEX "/wrapper\\.c$")
parcell_add_program(parcell ${tool_sources})

add_custom_target(programs)
add_dependencies(programs mpiexec mpicc mpicxx parcell)
