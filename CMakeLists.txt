cmake_minimum_required(VERSION 3.21)
project(rocetune VERSION 0.3.0 LANGUAGES C DESCRIPTION "Offline tuner for RoCE training clusters")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(ROCETUNE_STRICT "Treat warnings as errors" OFF)
option(ROCETUNE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ROCETUNE_FUZZ "Build the libFuzzer target; needs Clang" OFF)
option(ROCETUNE_MPI "Build rocetune-mpi if MPI is installed" ON)
option(ROCETUNE_TESTS "Build the tests" OFF)

add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR})
# Without contraction, results do not depend on whether the processor has fused multiply-add.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)
if(ROCETUNE_STRICT)
  add_compile_options(-Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Werror)
endif()
if(ROCETUNE_SANITIZE)
  add_compile_definitions(ROCETUNE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined,float-cast-overflow)
endif()

if(ROCETUNE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# The engines' inner loops cross files.
include(CheckIPOSupported)
check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# A room is a library of all the C files in its folder. It may use only what it links.
function(add_room name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/(main|mpi/[a-z_]+)\\.c$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_room(common m)

add_room(simcore common)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_library(fluid_kernel_avx2 OBJECT simcore/fluid/kernel.c)
  target_compile_definitions(fluid_kernel_avx2 PRIVATE FLUID_KERNEL_AVX2)
  target_compile_options(fluid_kernel_avx2 PRIVATE -mavx2)
  target_sources(simcore PRIVATE $<TARGET_OBJECTS:fluid_kernel_avx2>)
  target_compile_definitions(simcore PRIVATE FLUID_HAS_AVX2_KERNEL)
endif()

pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(yajl REQUIRED IMPORTED_TARGET yajl>=2)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET libprotobuf-c)
find_library(CSV_LIBRARY csv REQUIRED)
add_room(models simcore PkgConfig::yaml PkgConfig::jansson PkgConfig::yajl PkgConfig::cgraph ${CSV_LIBRARY}
         PkgConfig::zlib PkgConfig::protobuf Threads::Threads)

# Made while configuring, so that the linter finds the header without a build.
find_program(PROTOC protoc-c REQUIRED)
set(generated ${CMAKE_BINARY_DIR}/generated)
set(schema ${PROJECT_SOURCE_DIR}/models/formats/chakra.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
if(${schema} IS_NEWER_THAN ${generated}/chakra.pb-c.c)
  file(MAKE_DIRECTORY ${generated})
  execute_process(COMMAND ${PROTOC} --c_out=${generated} chakra.proto
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/models/formats COMMAND_ERROR_IS_FATAL ANY)
endif()
target_sources(models PRIVATE ${generated}/chakra.pb-c.c)
target_include_directories(models SYSTEM PRIVATE ${generated})

# Not GSL's own link line: that adds its reference BLAS, which is ten times slower. The serial OpenBLAS is
# preferred because the threaded one starts spinning threads in every process that loads it.
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)
find_library(GSL_LIBRARY gsl REQUIRED)
find_library(OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-serial REQUIRED)
add_room(search common ${OPENBLAS_LIBRARY} ${GSL_LIBRARY} PkgConfig::nlopt)

pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.37)
add_room(db common PkgConfig::sqlite)

pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.68)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
add_room(tuner models search db PkgConfig::jansson PkgConfig::zlib PkgConfig::curl PkgConfig::expat Threads::Threads)
target_compile_definitions(tuner PUBLIC ROCETUNE_VERSION="${PROJECT_VERSION}")

add_executable(rocetune tuner/main.c)
target_link_libraries(rocetune tuner)

# A program of its own, which rocetune turns into under mpirun, so that MPI costs nothing otherwise.
if(ROCETUNE_MPI)
  find_package(MPI COMPONENTS C QUIET)
endif()
if(ROCETUNE_MPI AND MPI_C_FOUND)
  add_executable(rocetune-mpi tuner/mpi/main.c tuner/mpi/ranks.c)
  target_link_libraries(rocetune-mpi tuner MPI::MPI_C)
endif()

add_subdirectory(packaging)

add_library(objectives STATIC EXCLUDE_FROM_ALL tests/support/objectives.c)
target_link_libraries(objectives search)
add_executable(optimiser_bench EXCLUDE_FROM_ALL tests/bench/optimiser_bench.c)
target_link_libraries(optimiser_bench objectives)
add_executable(blind_search EXCLUDE_FROM_ALL tests/bench/blind_search.c)
target_link_libraries(blind_search tuner)

if(ROCETUNE_FUZZ)
  add_executable(fuzz_parser tests/fuzz/fuzz_parser.c tests/support/parsers.c)
  target_link_libraries(fuzz_parser tuner -fsanitize=fuzzer)
endif()

if(ROCETUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
