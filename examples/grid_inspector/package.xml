<?xml version="1.0"?>
<package format="3">
  <name>grid_inspector</name>
  <version>0.1.0</version>
  <description>A robot of your own that plans, records and explains through causal_robot</description>
  <maintainer email="maintainers@example.org">The causal_robot maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>causal_robot</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
