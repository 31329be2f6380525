find_package(Boost 1.74 REQUIRED CONFIG)

bnnopt_add_plugin(hls)
target_link_libraries(bnnopt_hls PRIVATE Boost::headers ${CMAKE_DL_LIBS})
bnnopt_embed_project(bnnopt_hls)

# C simulation looks for AMD's headers in bnnopt/ap_types, beside this library.
set(BNNOPT_AP_TYPES ${PROJECT_BINARY_DIR}/ap_types
    CACHE PATH "The folder of AMD's open-source ap_fixed.h, which is installed whole")
set(place ${BNNOPT_PRIVATE_FOLDER}/ap_types)
foreach(folder IN LISTS BNNOPT_LIBRARY_FOLDERS)
  file(RELATIVE_PATH way ${folder}/${BNNOPT_PRIVATE_FOLDER} ${BNNOPT_AP_TYPES})
  file(CREATE_LINK ${way} ${folder}/${place} SYMBOLIC)
endforeach()
if(BNNOPT_INSTALL)
  install(DIRECTORY ${BNNOPT_AP_TYPES}/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/${place} OPTIONAL)
  install(CODE "if(NOT EXISTS [[${BNNOPT_AP_TYPES}/ap_fixed.h]])
    message(WARNING [[BNNOPT_AP_TYPES has no ap_fixed.h, so verifying HLS will need XILINX_HLS.]])
  endif()")
endif()
