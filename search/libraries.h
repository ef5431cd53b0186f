/* The process-wide settings of GSL and OpenBLAS. */
#pragma once

/* Makes GSL return errors instead of aborting, and keeps BLAS on the calling thread. */
void search_prepare_libraries(void);
