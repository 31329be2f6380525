bnnopt_test_needs(onednn)

find_package(dnnl REQUIRED CONFIG)

bnnopt_add_test(conformance bnnopt::onednn DNNL::dnnl)

# The same on older CPUs: all of it with AVX2, and the choice of precision with plain AVX-512.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_test(NAME conformance_avx2 COMMAND test_conformance)
  add_test(NAME conformance_avx512 COMMAND test_conformance [precision])
  set_tests_properties(conformance_avx2 PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX2)
  set_tests_properties(conformance_avx512 PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX512_CORE)
endif()
