/* A launch script of Megatron-LM, or the arguments that it prints as it starts:
 *
 *     --tensor-model-parallel-size ${TP}
 *       tensor_model_parallel_size ...................... 8
 *
 * Its facts are the keys of a workload, each as a scenario would write it. */
#pragma once

#include "models/readers/reading.h"

extern const file_format megatron_arguments_format;
