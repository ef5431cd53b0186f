# librocetune, with its header, its pkg-config and CMake files, and its Python module. Each finds the others by a
# relative path, so an installation may be moved.
include(CMakePackageConfigHelpers)

set(source ${PROJECT_SOURCE_DIR}/tuner/library)
set(ROCETUNE_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python module goes, under the prefix")

# Raise it, here and in the Python module, with any change to rocetune.h that breaks a compiled program.
set(abi 0)

add_library(rocetune_shared SHARED $<TARGET_OBJECTS:tuner_library>)
target_link_libraries(rocetune_shared PRIVATE tuner_runs)
target_link_options(rocetune_shared PRIVATE LINKER:--as-needed)
target_include_directories(rocetune_shared INTERFACE $<BUILD_INTERFACE:${source}>)
set_target_properties(rocetune_shared PROPERTIES
  OUTPUT_NAME rocetune EXPORT_NAME rocetune LINKER_LANGUAGE C PUBLIC_HEADER ${source}/rocetune.h
  SOVERSION ${abi} VERSION ${abi}.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
install(TARGETS rocetune_shared EXPORT rocetune INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

add_executable(sweep_example ${PROJECT_SOURCE_DIR}/examples/library/sweep.c)
target_link_libraries(sweep_example rocetune_shared)

install(EXPORT rocetune NAMESPACE rocetune:: FILE rocetune-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rocetune)
write_basic_package_version_file(rocetune-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rocetune-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rocetune)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE include_from_lib)
configure_file(rocetune.pc.in rocetune.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rocetune.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The module loads the library through a link beside it. PYTHONPATH=build/python uses it without installing.
set(soname librocetune.so.${abi})
file(GLOB python_files CONFIGURE_DEPENDS ${source}/python/rocetune/*.py ${source}/python/rocetune/py.typed)
foreach(file ${python_files})
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${CMAKE_BINARY_DIR}/python/rocetune/${name} COPYONLY)
endforeach()
file(CREATE_LINK ../../${soname} ${CMAKE_BINARY_DIR}/python/rocetune/${soname} SYMBOLIC)

cmake_path(ABSOLUTE_PATH ROCETUNE_PYTHON_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_python_dir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${full_python_dir}/rocetune OUTPUT_VARIABLE lib_from_module)
file(CREATE_LINK ${lib_from_module}/${soname} ${CMAKE_CURRENT_BINARY_DIR}/${soname} SYMBOLIC)
install(FILES ${python_files} ${CMAKE_CURRENT_BINARY_DIR}/${soname} DESTINATION ${ROCETUNE_PYTHON_DIR}/rocetune)
