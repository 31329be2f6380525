add_test(NAME layering COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
                               ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.cmake)
