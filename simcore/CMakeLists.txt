# What all parts share: the network, a run's setup and result, the DCQCN rules and the queue pairs.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(simcore_traffic STATIC ${sources})
target_link_libraries(simcore_traffic PUBLIC common)

add_part(simcore/fluid simcore_traffic)
add_part(simcore/packet simcore_traffic)
add_part(simcore/operations simcore_traffic)
add_part(simcore/sampling simcore_operations)
add_part(simcore/runtime simcore_sampling simcore_fluid simcore_packet)
add_part(simcore/runs simcore_runtime)

add_library(simcore INTERFACE)
target_link_libraries(simcore INTERFACE simcore_runs)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_library(fluid_kernel_avx2 OBJECT fluid/kernel.c)
  target_compile_definitions(fluid_kernel_avx2 PRIVATE FLUID_KERNEL_AVX2)
  target_compile_options(fluid_kernel_avx2 PRIVATE -mavx2)
  target_sources(simcore_fluid PRIVATE $<TARGET_OBJECTS:fluid_kernel_avx2>)
  target_compile_definitions(simcore_fluid PRIVATE FLUID_HAS_AVX2_KERNEL)
endif()
