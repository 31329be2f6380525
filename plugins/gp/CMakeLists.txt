find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 REQUIRED NO_MODULE)
# Debian has two packages of this name, whose targets differ. Both have the C interface.
find_package(NLopt REQUIRED CONFIG)

bnnopt_add_plugin(gp)
target_link_libraries(bnnopt_gp PRIVATE Boost::headers Eigen3::Eigen ${NLOPT_LIBRARIES})
