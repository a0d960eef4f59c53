cmake_minimum_required(VERSION 3.21)
project(causal_robot)

option(INSTALL_LIBRARY "Install causal_robot_py; off when pip does so" ON)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
include(cmake/mend_ros_wheels.cmake)

install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

if(INSTALL_LIBRARY)
  ament_python_install_package(causal_robot_py PACKAGE_DIR src/causal_robot_py)
  install(DIRECTORY config msg DESTINATION ${PYTHON_INSTALL_DIR}/causal_robot_py)
  # The command must run on the Python that built it, which is the one with the dependencies.
  configure_file(cmake/causal-robot.in causal-robot @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/causal-robot DESTINATION bin)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
