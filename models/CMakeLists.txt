pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(yajl REQUIRED IMPORTED_TARGET yajl>=2)
pkg_check_modules(cgraph REQUIRED IMPORTED_TARGET libcgraph)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET libprotobuf-c)
find_library(CSV_LIBRARY csv REQUIRED)

add_part(models/parsing simcore PkgConfig::yaml PkgConfig::jansson PkgConfig::yajl PkgConfig::zlib ${CSV_LIBRARY})
add_part(models/fabric simcore)
add_part(models/settings models_fabric models_parsing)
add_part(models/routing models_settings)
add_part(models/nccl models_fabric)
add_part(models/job models_nccl models_routing)
add_part(models/collectives models_job)

add_part(models/workloads/data_parallel models_collectives)
add_part(models/workloads/flow_list models_job)
add_part(models/workloads/megatron models_collectives)
add_part(models/workloads/recorded models_collectives)
add_part(models/workloads/sweep models_collectives)
add_part(models/workloads/together models_job)
add_part(models/guards models_workloads_flow_list)

add_part(models/readers models_settings)
add_part(models/readers/benchmarks models_readers models_nccl)
add_part(models/readers/conditions models_readers)
add_part(models/readers/device_settings models_readers)
add_part(models/readers/flows models_readers models_workloads_flow_list models_workloads_together)
add_part(models/readers/layers models_readers)
add_part(models/readers/nccl_variables models_readers models_nccl)
add_part(models/readers/recorded models_readers models_workloads_recorded PkgConfig::protobuf)
add_part(models/readers/slurm models_readers)
add_part(models/readers/topology models_readers PkgConfig::cgraph)
add_part(models/readers/counters models_readers_slurm models_readers_topology)
add_part(models/readers/transformer models_readers)
add_part(models/readers/catalog models_readers_benchmarks models_readers_conditions models_readers_counters
         models_readers_device_settings models_readers_flows models_readers_layers models_readers_nccl_variables
         models_readers_recorded models_readers_transformer)

add_part(models/scenario/loader models_readers_catalog)
add_part(models/scenario/fabric models_scenario_loader)
add_part(models/scenario/workload models_scenario_loader models_workloads_data_parallel models_workloads_megatron
         models_workloads_sweep)
add_part(models/scenario models_scenario_fabric models_scenario_workload models_guards)
add_part(models/evaluation models_scenario)

# The whole room: evaluation uses every other part.
add_library(models INTERFACE)
target_link_libraries(models INTERFACE models_evaluation)

# Made while configuring, so that the linter finds the header without a build.
find_program(PROTOC protoc-c REQUIRED)
set(generated ${CMAKE_BINARY_DIR}/generated)
set(schema ${PROJECT_SOURCE_DIR}/models/readers/recorded/chakra.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
if(${schema} IS_NEWER_THAN ${generated}/chakra.pb-c.c)
  file(MAKE_DIRECTORY ${generated})
  execute_process(COMMAND ${PROTOC} --c_out=${generated} chakra.proto
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/models/readers/recorded COMMAND_ERROR_IS_FATAL ANY)
endif()
target_sources(models_readers_recorded PRIVATE ${generated}/chakra.pb-c.c)
target_include_directories(models_readers_recorded SYSTEM PRIVATE ${generated})
