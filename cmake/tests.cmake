# Each file under tests/FOLDER is one test, named for the promise that it holds. The first lines
# of a C file say how it runs:
#
#   // ranks: 1 4     an MPI program, run on each of these numbers of ranks
#   // env: A=1 B=2   and once more with these variables; there may be several such lines
#   // threads        it uses threads, so it also runs under ThreadSanitizer
#   // alone          it needs gigabytes, so nothing runs beside it, and no sanitizer runs it
#   // unit           a cmocka program, linked with the core
#   // fuzz           a unit that is also a libFuzzer target; with -DFUZZING it has no main
#   // helper         an MPI program that a script beside it runs, from $HELPERS
#
# A program in tests/mpich uses MPICH's ABI, and -DPARCELL_TEST_ABI=mpich makes them all do so.
# Those that have a line of ranks get the label "ranks".
#
# Scripts (.sh, .py) get $BUILD, $SOURCE and $HELPERS. Every test starts in an empty folder.

set(PARCELL_TEST_ABI standard CACHE STRING "The ABI of the MPI test programs: standard or mpich")

enable_testing()
add_custom_target(tests)
add_custom_target(threaded-tests)
add_custom_target(fuzzers)
add_dependencies(tests programs libraries manual)
add_dependencies(threaded-tests programs libraries)

function(parcell_add_test name folder)
  cmake_parse_arguments(PARSE_ARGV 2 test "" "" "COMMAND;ENV;LABELS")
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/in-empty-folder ${test_COMMAND})
  list(APPEND test_ENV BUILD=${PROJECT_BINARY_DIR} SOURCE=${PROJECT_SOURCE_DIR}
       HELPERS=${PROJECT_BINARY_DIR}/tests/${folder} SANITIZE=${PARCELL_SANITIZE}
       PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support FI_PROVIDER=tcp FI_TCP_IFACE=lo)
  set_tests_properties(${name} PROPERTIES TIMEOUT 180 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${test_ENV}" LABELS "${test_LABELS}"
                       FAIL_REGULAR_EXPRESSION "(ERROR|WARNING): [A-Za-z]+Sanitizer|: runtime error: ")
  if("alone" IN_LIST test_LABELS)
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
endfunction()

function(parcell_add_mpi_test name folder program marks)
  set(labels ${marks})
  list(FILTER labels INCLUDE REGEX "^(threads|alone)$")
  list(APPEND labels ranks)
  string(REGEX MATCH "ranks: ([0-9 ]+)" found "${marks}")
  separate_arguments(counts UNIX_COMMAND "${CMAKE_MATCH_1}")
  set(variants ${marks})
  list(FILTER variants INCLUDE REGEX "^env: ")
  foreach(count ${counts})
    set(command ${PROJECT_BINARY_DIR}/bin/mpiexec -n ${count} ${program})
    parcell_add_test(${name}:${count} ${folder} COMMAND ${command} LABELS ${labels})
    foreach(variant ${variants})
      string(REGEX REPLACE "^env: " "" variant "${variant}")
      separate_arguments(env UNIX_COMMAND "${variant}")
      string(REPLACE " " "," variant "${variant}")
      parcell_add_test(${name}:${count}:${variant} ${folder} COMMAND ${command} ENV ${env}
                       LABELS ${labels})
    endforeach()
  endforeach()
endfunction()

function(parcell_add_c_test source folder stem)
  file(STRINGS ${source} marks LIMIT_COUNT 8 REGEX "^// (ranks: |env: |(threads|alone|unit|fuzz|helper)$)")
  list(TRANSFORM marks REPLACE "^// " "")
  if(NOT marks)
    message(FATAL_ERROR "${source} does not say how it runs; see cmake/tests.cmake")
  endif()
  set(target test-${folder}-${stem})
  add_executable(${target} EXCLUDE_FROM_ALL ${source})
  add_dependencies(tests ${target})
  if("threads" IN_LIST marks)
    add_dependencies(threaded-tests ${target})
  endif()
  target_include_directories(${target} PRIVATE tests/support)
  target_compile_options(${target} PRIVATE -O1)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${stem} C_VISIBILITY_PRESET default
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/${folder})
  if("fuzz" IN_LIST marks AND PARCELL_SANITIZE MATCHES fuzzer)
    target_compile_definitions(${target} PRIVATE FUZZING)
    target_link_libraries(${target} PRIVATE core m -fsanitize=fuzzer)
    add_dependencies(fuzzers ${target})
  elseif("unit" IN_LIST marks)
    target_link_libraries(${target} PRIVATE core cmocka m)
    list(FILTER marks INCLUDE REGEX "^threads$")
    parcell_add_test(${folder}/${stem} ${folder} COMMAND $<TARGET_FILE:${target}> LABELS ${marks})
  else()
    set(library mpi_abi)
    if(folder STREQUAL "mpich" OR PARCELL_TEST_ABI STREQUAL "mpich")
      set(library mpi_mpich)
    endif()
    target_link_libraries(${target} PRIVATE ${library} Threads::Threads m)
    parcell_add_mpi_test(${folder}/${stem} ${folder} $<TARGET_FILE:${target}> "${marks}")
  endif()
endfunction()

# A script builds this one for itself; here it is for the compiler's warnings and the linter.
find_path(FABRIC_HEADERS rdma/fabric.h)
if(FABRIC_HEADERS)
  add_library(strict-fabric OBJECT EXCLUDE_FROM_ALL tests/support/strict-fabric.c)
  add_dependencies(tests strict-fabric)
endif()

file(GLOB test_files CONFIGURE_DEPENDS tests/*/*.c tests/*/*.sh tests/*/*.py)
list(FILTER test_files EXCLUDE REGEX "/tests/support/[^/]*$")
foreach(file ${test_files})
  string(REGEX MATCH "([^/]+)/([^/]+)\\.([a-z]+)$" found ${file})
  if(CMAKE_MATCH_3 STREQUAL "c")
    parcell_add_c_test(${file} ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
  elseif(CMAKE_MATCH_3 STREQUAL "sh")
    parcell_add_test(${CMAKE_MATCH_1}/${CMAKE_MATCH_2} ${CMAKE_MATCH_1} COMMAND bash ${file})
  else()
    parcell_add_test(${CMAKE_MATCH_1}/${CMAKE_MATCH_2} ${CMAKE_MATCH_1}
                     COMMAND ${Python3_EXECUTABLE} -B ${file})
  endif()
endforeach()
