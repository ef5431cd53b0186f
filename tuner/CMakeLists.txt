pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.68)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
add_part(tuner/runs models)
add_part(tuner/library tuner_runs)
target_compile_definitions(tuner_library PUBLIC ROCETUNE_VERSION="${PROJECT_VERSION}")
add_room(tuner tuner_library search db PkgConfig::jansson PkgConfig::zlib PkgConfig::curl PkgConfig::expat Threads::Threads)

add_executable(rocetune main.c)
target_link_libraries(rocetune tuner)

# A program of its own, which rocetune turns into under mpirun, so that MPI costs nothing otherwise.
if(ROCETUNE_MPI)
  find_package(MPI COMPONENTS C QUIET)
endif()
if(ROCETUNE_MPI AND MPI_C_FOUND)
  add_executable(rocetune-mpi mpi/main.c mpi/ranks.c)
  target_link_libraries(rocetune-mpi tuner MPI::MPI_C)
endif()
