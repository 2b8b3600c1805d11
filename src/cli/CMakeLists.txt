profgate_module(cli USES ci record report LIBRARIES Boost::json Boost::program_options)

add_executable(profgate main.cpp)
target_include_directories(profgate PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(profgate PRIVATE profgate_cli)
