# moc.h, and the CUDA builds of its tests and benchmarks.

set(moc_headers ${standard_include}/moc.h ${standard_include}/moc_cuda.h)
configure_file(include/moc.h ${standard_include}/moc.h COPYONLY)
target_include_directories(core_headers INTERFACE $<BUILD_INTERFACE:${GENERATED}/cell>)
configure_file(include/moc.h ${GENERATED}/cell/moc.h COPYONLY)

# The core is a static library, and no entry point uses these files.
target_link_options(mpi_abi PRIVATE LINKER:-u,MOC_Init,-u,MOC_Send,-u,MOC_Barrier)

file(GLOB bundled CONFIGURE_DEPENDS src/cell/*.h src/cell/protocol/* src/cell/cuda/*
     src/message/arena.* src/base/list.h src/base/compiler.h)
add_custom_command(
  OUTPUT ${standard_include}/moc_cuda.h
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/src/cell/cuda/bundle.py
          ${PROJECT_SOURCE_DIR}/src ${standard_include}/moc_cuda.h
  DEPENDS ${bundled}
  COMMENT "Generating moc_cuda.h")
add_custom_target(moc_cuda ALL DEPENDS ${standard_include}/moc_cuda.h)
add_dependencies(libraries moc_cuda)
install(FILES ${moc_headers} DESTINATION include)

# MOC is in the standard ABI's library alone.
file(GLOB cell_tests tests/cell/*.c)
list(FILTER cell_tests EXCLUDE REGEX "/(any-crew|malformed)-[^/]*$")
foreach(source ${cell_tests})
  get_filename_component(stem ${source} NAME_WE)
  set_target_properties(test-cell-${stem} PROPERTIES LINK_LIBRARIES "mpi_abi;Threads::Threads")
endforeach()

find_program(PARCELL_NVCC nvcc)
set(PARCELL_CUDA_ARCH sm_80 CACHE STRING "nvcc's -arch for the tests; newer GPUs run its PTX")
if(NOT PARCELL_NVCC OR PARCELL_SANITIZE)
  return()
endif()

# Compiles a program as a user would. nvcc takes seconds for each, so plain `make` builds none.
add_custom_target(cuda-tests)
add_custom_target(cuda-benchmarks)
add_dependencies(tests cuda-tests)
add_dependencies(benchmarks cuda-benchmarks)
function(parcell_add_cuda_program group folder source)
  get_filename_component(stem ${source} NAME_WE)
  set(program ${PROJECT_BINARY_DIR}/${folder}/cuda/${stem})
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/${folder}/cuda
    COMMAND ${PARCELL_NVCC} -O2 -arch=${PARCELL_CUDA_ARCH} -Werror all-warnings -x cu ${source}
            -I${standard_include} -L${LIB} -lmpi_abi -Xlinker -rpath,${LIB} -o ${program}
    DEPENDS ${source} ${moc_headers} ${PROJECT_SOURCE_DIR}/tests/cell/cells.h
    COMMENT "Compiling ${stem} for CUDA")
  add_custom_target(cuda-${stem} DEPENDS ${program})
  add_dependencies(cuda-${stem} mpi_abi moc_cuda)
  add_dependencies(${group} cuda-${stem})
endfunction()

set(with_gpu ${PROJECT_SOURCE_DIR}/tests/cell/with-gpu)
foreach(source ${cell_tests} ${PROJECT_SOURCE_DIR}/examples/stencil.c)
  parcell_add_cuda_program(cuda-tests tests/cell ${source})
  get_filename_component(stem ${source} NAME_WE)
  if(NOT stem STREQUAL "mistake")
    foreach(count 1 2)
      parcell_add_test(cell/cuda/${stem}:${count} cell LABELS gpu alone COMMAND ${with_gpu}
                       ${PROJECT_BINARY_DIR}/bin/mpiexec -n ${count}
                       ${PROJECT_BINARY_DIR}/tests/cell/cuda/${stem})
    endforeach()
  endif()
endforeach()
parcell_add_test(cell/cuda/faults-end-the-job-and-are-named cell LABELS gpu alone
                 COMMAND ${with_gpu} ${Python3_EXECUTABLE} -B
                 ${PROJECT_SOURCE_DIR}/tests/cell/faults-end-the-job-and-are-named.py cuda)

parcell_add_cuda_program(cuda-benchmarks bench ${PROJECT_SOURCE_DIR}/bench/cells.c)
parcell_add_cuda_program(cuda-benchmarks bench ${PROJECT_SOURCE_DIR}/bench/gpu-limits.cu)
