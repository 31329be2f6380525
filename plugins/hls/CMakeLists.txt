find_package(Boost 1.74 REQUIRED CONFIG)

bnnopt_add_plugin(hls)
target_link_libraries(bnnopt_hls PRIVATE Boost::headers ${CMAKE_DL_LIBS})
bnnopt_embed_project(bnnopt_hls)
