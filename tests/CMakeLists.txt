pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# It links no part. The linker takes only the files that a test uses, and those must make do with the test's part.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC PkgConfig::cmocka)
target_compile_definitions(test_support PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                        PRIVATE PROGRAM_PATH="$<TARGET_FILE:rocetune>")

# The drivers' names come from their definitions, so that a new one cannot go untested.
file(GLOB driver_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tuner/devices/*.c)
foreach(source ${driver_sources})
  file(READ ${source} text)
  if(text MATCHES "\nconst switch_driver [a-z0-9_]+ =")
    if(NOT text MATCHES "\nconst switch_driver [^}]*\\.name = \"([^\"]+)\"")
      message(FATAL_ERROR "${source}: expected .name = \"NAME\" in its switch_driver")
    endif()
    list(APPEND drivers ${CMAKE_MATCH_1})
  endif()
endforeach()

# Tests mirror the sources. models/fabric/test_clos.c is the program models_fabric_clos, and links the part
# models_fabric alone; models/test_orders.c links the whole room. A name that a part has gets the ending _whole.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${sources})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(file ${source} NAME_WE)
  string(REPLACE "/" "_" part ${folder})
  string(REGEX REPLACE "^test" ${part} name ${file})
  if(TARGET ${name})
    string(APPEND name _whole)
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} test_support ${part})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(file STREQUAL test_memory)
    target_link_options(${name} PRIVATE -Wl,--wrap=calloc,--wrap=realloc)
  endif()
  if(file STREQUAL test_drivers)
    foreach(driver ${drivers})
      add_test(NAME ${name}_${driver} COMMAND ${name} ${driver})
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()
target_link_libraries(db_migrations PkgConfig::zlib)

add_test(NAME scripts_circles COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/scripts/circles_test.py ${CMAKE_COMMAND})
