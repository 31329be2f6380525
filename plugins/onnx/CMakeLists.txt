# Recent protobuf needs its own package file, for Abseil. Debian 12's has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
find_package(ONNX REQUIRED)
find_package(nlohmann_json REQUIRED)

# Only libonnx's messages. Its operator schemas stop at the opset of its release, and files do not.
add_library(bnnopt_onnx_messages INTERFACE)
if(TARGET ONNX::onnx_proto)
  target_link_libraries(bnnopt_onnx_messages INTERFACE ONNX::onnx_proto protobuf::libprotobuf)
else()
  target_link_libraries(bnnopt_onnx_messages INTERFACE onnx_proto protobuf::libprotobuf)
endif()

bnnopt_add_plugin(onnx)
target_link_libraries(bnnopt_onnx PRIVATE bnnopt_onnx_messages nlohmann_json::nlohmann_json)
