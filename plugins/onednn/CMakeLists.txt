find_package(dnnl REQUIRED CONFIG)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

bnnopt_add_plugin(onednn)
target_link_libraries(bnnopt_onednn PRIVATE DNNL::dnnl hwy::hwy OpenMP::OpenMP_CXX)
# Lets loops with square roots and comparisons become vector code. Results do not change.
target_compile_options(bnnopt_onednn PRIVATE -fno-math-errno -fno-trapping-math)
# Three copies of each Highway kernel are enough: AVX-512, AVX2 and the compiler's baseline.
target_compile_definitions(
  bnnopt_onednn
  PRIVATE "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
