#include "search/libraries.h"

#include <gsl/gsl_errno.h>

void openblas_set_num_threads(int count);

void search_prepare_libraries(void)
{
    (void)gsl_set_error_handler_off();
    openblas_set_num_threads(1); /* its sums depend on the thread count */
}
