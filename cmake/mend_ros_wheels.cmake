# The ROS wheels export include folders that they do not ship, which CMake takes as an error.
get_directory_property(imported_targets IMPORTED_TARGETS)
list(FILTER imported_targets INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${imported_targets})
  set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()
