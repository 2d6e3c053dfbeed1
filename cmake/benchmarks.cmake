# The benchmarks, and the examples so that the linters know how they are compiled.

add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS bench/*.c examples/*.c)
foreach(source ${sources})
  string(REGEX MATCH "([^/]+)/([^/]+)\\.c$" found ${source})
  set(target ${CMAKE_MATCH_1}-${CMAKE_MATCH_2})
  add_executable(${target} EXCLUDE_FROM_ALL ${source})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${CMAKE_MATCH_2}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_MATCH_1})
  target_link_libraries(${target} PRIVATE mpi_abi m)
  add_dependencies(benchmarks ${target})
endforeach()
