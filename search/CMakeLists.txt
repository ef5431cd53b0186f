# Not GSL's own link line: that adds its reference BLAS, which is ten times slower. The serial OpenBLAS is
# preferred because the threaded one starts spinning threads in every process that loads it.
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)
find_library(GSL_LIBRARY gsl REQUIRED)
find_library(OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-serial REQUIRED)
add_part(search common ${OPENBLAS_LIBRARY} ${GSL_LIBRARY} PkgConfig::nlopt)
