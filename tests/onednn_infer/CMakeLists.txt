bnnopt_test_needs(onednn)

bnnopt_add_test(onednn_infer bnnopt::onednn)

# Our kernels have a copy for each of these, and vectors of another length in each.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  foreach(isa AVX2 SSE41)
    add_test(NAME onednn_infer_${isa} COMMAND test_onednn_infer "[kernels]")
    set_tests_properties(onednn_infer_${isa} PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=${isa})
  endforeach()
endif()
