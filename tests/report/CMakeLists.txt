bnnopt_test_needs(report)

find_package(nlohmann_json REQUIRED)

bnnopt_add_test(report bnnopt::report nlohmann_json::nlohmann_json)
target_compile_definitions(test_report PRIVATE PROBE_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/probe.js")

add_test(NAME report_browser COMMAND test_report [browser])
set_tests_properties(report_browser PROPERTIES SKIP_REGULAR_EXPRESSION "cannot run 'chromium'")
