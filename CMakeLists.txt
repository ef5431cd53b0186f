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
# The same objects make the program and the shared library. Hidden symbols are called directly, and may be inlined.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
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

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# A part is one job: a library of the C files in one folder, named after it. It may use only what it links.
function(add_part folder)
  string(REPLACE "/" "_" name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

# The engines' inner loops cross files, so they are optimised while linking. GCC keeps their plain code too, which
# lets one build serve the tests without doing that again for each.
include(CheckIPOSupported)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  check_ipo_supported(RESULT has_lto)
endif()
if(has_lto)
  add_link_options(-flto=auto)
  add_compile_options($<$<AND:$<C_COMPILER_ID:GNU>,$<BOOL:$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION>>>:-ffat-lto-objects>)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
endif()
add_subdirectory(common)
add_subdirectory(simcore)
unset(CMAKE_INTERPROCEDURAL_OPTIMIZATION)

foreach(room models search db tuner)
  add_subdirectory(${room})
endforeach()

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
  add_compile_options($<$<CONFIG:Release>:-O1>) # the tests' own code gains nothing from more
  add_link_options($<$<C_COMPILER_ID:GNU>:-fno-lto>)
  add_subdirectory(tests)
  if(NOT ROCETUNE_SANITIZE) # Python cannot load a sanitized library
    add_test(NAME tuner_library_python COMMAND python3 -B ${PROJECT_SOURCE_DIR}/tests/tuner/library/test_python.py)
    set_tests_properties(tuner_library_python PROPERTIES
                         ENVIRONMENT "PYTHONPATH=${CMAKE_BINARY_DIR}/python;ROCETUNE=$<TARGET_FILE:rocetune>")
  endif()
endif()
