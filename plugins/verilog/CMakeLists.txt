find_package(nlohmann_json 3.11 REQUIRED)

bnnopt_add_plugin(verilog)
target_link_libraries(bnnopt_verilog PRIVATE nlohmann_json::nlohmann_json)
bnnopt_embed_project(bnnopt_verilog)
