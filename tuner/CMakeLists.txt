pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.68)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
add_compile_definitions(ROCETUNE_VERSION="${PROJECT_VERSION}")

# Plumbing.
add_part(tuner/json common PkgConfig::jansson)
add_part(tuner/text tuner_json)
add_part(tuner/shell common)

# Simulating, and what is shown and stored of it.
add_part(tuner/runs models)
add_part(tuner/library tuner_runs)
target_compile_definitions(tuner_library INTERFACE ROCETUNE_VERSION="${PROJECT_VERSION}")
add_part(tuner/samples tuner_runs tuner_json search db)
add_part(tuner/result tuner_samples tuner_text)
add_part(tuner/study tuner_result)
add_part(tuner/explain tuner_result)
add_part(tuner/tuning tuner_study tuner_explain)
add_part(tuner/calibration tuner_result)
add_part(tuner/adapt tuner_study)

# The real cluster.
add_part(tuner/devices models_readers_device_settings tuner_json PkgConfig::curl PkgConfig::expat)
add_part(tuner/fleet tuner_devices tuner_study tuner_shell)
add_part(tuner/export tuner_devices tuner_study)
add_part(tuner/diagnose tuner_devices models)
add_part(tuner/measuring tuner_fleet tuner_export tuner_tuning)

add_part(tuner/report tuner_tuning tuner_diagnose PkgConfig::zlib)
add_part(tuner/cli tuner_library tuner_calibration tuner_adapt tuner_measuring tuner_report)

# The whole room: the command line uses every other part.
add_library(tuner INTERFACE)
target_link_libraries(tuner INTERFACE tuner_cli)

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
