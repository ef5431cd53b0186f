pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# Helpers, in a library for each room that they need.
function(add_support name room)
  list(TRANSFORM ARGN PREPEND support/)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC ${room} PkgConfig::cmocka)
endfunction()

add_support(common_support common check.c scratch.c)
target_compile_definitions(common_support PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_support(models_support "models;common_support" jobs.c)
add_support(tuner_support "tuner;models_support" program.c)
target_compile_definitions(tuner_support PRIVATE PROGRAM_PATH="$<TARGET_FILE:rocetune>")

# Each file in a room's folder is a test program that links that room alone.
function(add_room_tests room)
  file(GLOB sources CONFIGURE_DEPENDS ${room}/test_*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE "test_" "${room}_" name ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} ${room} common_support ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endfunction()

add_room_tests(common)
add_room_tests(simcore)
add_room_tests(models models_support)
add_room_tests(search objectives)
add_room_tests(db)
add_room_tests(tuner tuner_support)

foreach(name models_memory tuner_memory)
  target_sources(${name} PRIVATE support/failing_memory.c)
  target_link_options(${name} PRIVATE -Wl,--wrap=calloc,--wrap=realloc)
endforeach()
