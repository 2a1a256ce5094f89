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
