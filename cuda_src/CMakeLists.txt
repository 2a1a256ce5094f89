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
add_extension(_contact host/contact/module.cpp)
add_extension(_widening host/widening.cpp)
add_extension(_rasteriser host/rasteriser.cpp)
add_extension(_stacking host/stacking.cpp)
add_extension(_overlay host/overlay.cpp)
add_extension(_layers host/layers/module.cpp)
add_extension(_remesh host/remesh/module.cpp)



# Compiles a source into an extension once for each set of vector instructions, in a namespace of that name.
# A name and definitions may follow, to compile one source several ways.
function(add_vector_builds extension source)
  cmake_parse_arguments(PARSE_ARGV 2 this "" NAME DEFINITIONS)
  set(builds portable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND builds avx2)
    target_compile_definitions(${extension} PRIVATE HAS_AVX2_BUILD)
  endif()
  foreach(build IN LISTS builds)
    set(objects ${extension}${this_NAME}_${build})
    add_library(${objects} OBJECT ${source})
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
    target_include_directories(${objects} PRIVATE creaselab_kernels creaselab_kernels/source host)
    target_compile_definitions(${objects} PRIVATE BUILD=${build} ${this_DEFINITIONS})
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

# Each term in the list is compiled on its own, from the header that defines it.
set(term_list creaselab_kernels/source/terms.cuh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${term_list})
file(READ ${term_list} listing)
string(REGEX MATCHALL " X\\([A-Za-z]+" terms "${listing}")
list(TRANSFORM terms REPLACE " X\\(" "")
set(source ${PROJECT_SOURCE_DIR}/creaselab_kernels/source)
file(GLOB headers RELATIVE ${source} ${source}/terms/*.cuh)
foreach(term IN LISTS terms)
  foreach(header IN LISTS headers)
    file(STRINGS ${source}/${header} definition REGEX "^(struct|using) ${term} ")
    if(definition)
      add_vector_builds(_cpu host/cpu/term.cpp NAME _${term} DEFINITIONS TERM=${term} TERM_HEADER="${header}")
    endif()
  endforeach()
endforeach()

add_extension(_topology host/topology/module.cpp)

add_extension(_cholesky host/cholesky/module.cpp)
add_vector_builds(_cholesky host/cholesky/numerics.cpp)

# The editor offers these.
install(DIRECTORY ../examples/ DESTINATION creaselab/examples FILES_MATCHING PATTERN "*.toml")
