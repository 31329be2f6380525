# What find_package and CPack read. Include it after all components.

include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/bnnopt)
# Not the top of the build folder, where find_package would take them for a package.
set(generated ${PROJECT_BINARY_DIR}/package)
get_property(components GLOBAL PROPERTY BNNOPT_COMPONENTS)
list(SORT components)
configure_file(cmake/bnnopt-config.cmake.in ${generated}/bnnopt-config.cmake @ONLY)
write_basic_package_version_file(${generated}/bnnopt-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/bnnopt-config.cmake ${generated}/bnnopt-config-version.cmake
        DESTINATION ${destination})
install(EXPORT bnnopt NAMESPACE bnnopt:: FILE bnnopt-targets.cmake DESTINATION ${destination})
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME bnnopt-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_VENDOR bnnopt)
  set(CPACK_PACKAGE_CONTACT bnnopt)
  set(CPACK_PACKAGE_DESCRIPTION "The program, the C++ library and its plugins.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # What `bnnopt verify` runs.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, make, verilator, yosys")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build(-[^/]*)?/" "_cache/"
                                "/__pycache__/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
