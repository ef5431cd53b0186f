pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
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
