cmake_minimum_required(VERSION 3.18)
project(creaselab LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# One extension module in creaselab_kernels. NOMINSIZE keeps nanobind from compiling hot loops with -Os.
function(add_extension name)
  nanobind_add_module(${name} NOMINSIZE ${ARGN})
  target_include_directories(${name} PRIVATE creaselab_kernels host)
  target_compile_options(${name} PRIVATE -Wall -Wextra -fno-math-errno -fno-trapping-math)
  install(TARGETS ${name} LIBRARY DESTINATION creaselab_kernels)
endfunction()
add_extension(_crossings host/crossings.cpp)
add_extension(_rasteriser host/rasteriser.cpp)
add_extension(_stacking host/stacking.cpp)



# Compiles a source into an extension once for each set of vector instructions, in a namespace of that name.
function(add_vector_builds extension source)
  set(builds portable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND builds avx2)
    target_compile_definitions(${extension} PRIVATE HAS_AVX2_BUILD)
  endif()
  foreach(build IN LISTS builds)
    set(objects ${extension}_${build})
    add_library(${objects} OBJECT ${source})
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    target_include_directories(${objects} PRIVATE creaselab_kernels host)
    target_compile_definitions(${objects} PRIVATE BUILD=${build})
    target_compile_options(${objects} PRIVATE -Wall -Wextra -Wno-psabi -fno-math-errno -fno-trapping-math)
    if(build STREQUAL avx2)
      target_compile_options(${objects} PRIVATE -mavx2 -mfma -ffp-contract=fast)
    endif()
    target_link_libraries(${extension} PRIVATE ${objects})
  endforeach()
endfunction()

find_package(Threads REQUIRED)
add_extension(_cpu host/cpu/module.cpp)
add_vector_builds(_cpu host/cpu/kernels.cpp)
target_link_libraries(_cpu PRIVATE Threads::Threads)

add_extension(_topology host/topology/module.cpp)

add_extension(_cholesky host/cholesky/module.cpp)
add_vector_builds(_cholesky host/cholesky/numerics.cpp)
