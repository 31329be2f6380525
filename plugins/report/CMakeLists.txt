find_package(nlohmann_json REQUIRED)

bnnopt_add_plugin(report)
target_link_libraries(bnnopt_report PRIVATE nlohmann_json::nlohmann_json)

# A report is one file, so the library carries the page with its style and scripts in place.
foreach(name head.html page.html page.css basics.js study.js chart.js plots.js page.js
             accelerator.html accelerator.css accelerator.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  string(MAKE_C_IDENTIFIER ${name} variable)
  file(READ page/${name} ${variable})
endforeach()
foreach(name page accelerator)
  string(CONFIGURE "${${name}_html}" text @ONLY)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endforeach()
target_include_directories(bnnopt_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
