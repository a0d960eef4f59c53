<?xml version="1.0"?>
<!-- TIAGo as boxes and cylinders. Joint names, origins and limits are PAL Robotics'; masses are rough. -->
<robot name="tiago">
  <link name="base_footprint">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="base_footprint_joint" type="fixed">
    <parent link="base_footprint"/><child link="base_link"/>
    <origin xyz="0 0 0.0985" rpy="0 0 0"/>
  </joint>
  <link name="base_link">
    <inertial><mass value="30"/><inertia ixx="0.09" iyy="0.09" izz="0.09" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.053"/><geometry><cylinder radius="0.27" length="0.28"/></geometry></collision>
  </link>

  <joint name="torso_fixed_joint" type="fixed">
    <parent link="base_link"/><child link="torso_fixed_link"/>
    <origin xyz="-0.062 0 0.193" rpy="0 0 0"/>
  </joint>
  <link name="torso_fixed_link">
    <inertial><mass value="10"/><inertia ixx="0.03" iyy="0.03" izz="0.03" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.28"/><geometry><box size="0.2 0.2 0.56"/></geometry></collision>
  </link>

  <joint name="torso_lift_joint" type="prismatic">
    <parent link="torso_fixed_link"/><child link="torso_lift_link"/>
    <origin xyz="0 0 0.597" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="0.35" velocity="0.07" effort="2000"/>
    <safety_controller soft_lower_limit="0" soft_upper_limit="0.35" k_position="20" k_velocity="20"/>
  </joint>
  <link name="torso_lift_link">
    <inertial><mass value="6"/><inertia ixx="0.018" iyy="0.018" izz="0.018" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.005 0 -0.19"/><geometry><box size="0.22 0.24 0.38"/></geometry></collision>
    <collision><origin xyz="0.065 0 -0.02"/><geometry><box size="0.36 0.24 0.04"/></geometry></collision>
    <collision><origin xyz="0.155 0.014 -0.095"/><geometry><cylinder radius="0.06" length="0.11"/></geometry></collision>
  </link>

  <joint name="head_1_joint" type="revolute">
    <parent link="torso_lift_link"/><child link="head_1_link"/>
    <origin xyz="0.182 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.3089969" upper="1.3089969" velocity="3.0" effort="5.197"/>
    <safety_controller soft_lower_limit="-1.2389969" soft_upper_limit="1.2389969" k_position="20" k_velocity="20"/>
  </joint>
  <link name="head_1_link">
    <inertial><mass value="0.6"/><inertia ixx="0.0018" iyy="0.0018" izz="0.0018" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.05" length="0.1"/></geometry></collision>
  </link>

  <joint name="head_2_joint" type="revolute">
    <parent link="head_1_link"/><child link="head_2_link"/>
    <origin xyz="0.005 0 0.098" rpy="1.5707963 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.0471976" upper="0.7853982" velocity="3.0" effort="2.77"/>
    <safety_controller soft_lower_limit="-0.9771976" soft_upper_limit="0.7153982" k_position="20" k_velocity="20"/>
  </joint>
  <link name="head_2_link">
    <inertial><mass value="0.9"/><inertia ixx="0.0027" iyy="0.0027" izz="0.0027" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.01 0.06 0"/><geometry><box size="0.19 0.14 0.28"/></geometry></collision>
  </link>

  <joint name="head_front_camera_joint" type="fixed">
    <parent link="head_2_link"/><child link="head_front_camera_link"/>
    <origin xyz="0.0908 0.08 0" rpy="-1.5707963 0 0"/>
  </joint>
  <link name="head_front_camera_link">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="head_front_camera_rgb_joint" type="fixed">
    <parent link="head_front_camera_link"/><child link="head_front_camera_rgb_frame"/>
    <origin xyz="0 0.022 0" rpy="0 0 0"/>
  </joint>
  <link name="head_front_camera_rgb_frame">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="head_front_camera_rgb_optical_joint" type="fixed">
    <parent link="head_front_camera_rgb_frame"/><child link="head_front_camera_rgb_optical_frame"/>
    <origin xyz="0 0 0" rpy="-1.5707963 0 -1.5707963"/>
  </joint>
  <link name="head_front_camera_rgb_optical_frame">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="arm_1_joint" type="revolute">
    <parent link="torso_lift_link"/><child link="arm_1_link"/>
    <origin xyz="0.15505 0.014 -0.151" rpy="0 0 -1.5707963"/>
    <axis xyz="0 0 1"/><limit lower="0" upper="2.7488936" velocity="1.95" effort="43"/>
    <safety_controller soft_lower_limit="0.07" soft_upper_limit="2.6788936" k_position="20" k_velocity="20"/>
  </joint>
  <link name="arm_1_link">
    <inertial><mass value="1.5"/><inertia ixx="0.0045" iyy="0.0045" izz="0.0045" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.05 0 -0.036"/><geometry><box size="0.17 0.08 0.07"/></geometry></collision>
  </link>

  <joint name="arm_2_joint" type="revolute">
    <parent link="arm_1_link"/><child link="arm_2_link"/>
    <origin xyz="0.125 0.0195 -0.031" rpy="1.5707963 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-1.5707963" upper="1.0908308" velocity="1.95" effort="43"/>
    <safety_controller soft_lower_limit="-1.5007963" soft_upper_limit="1.0208308" k_position="20" k_velocity="20"/>
  </joint>
  <link name="arm_2_link">
    <inertial><mass value="1.8"/><inertia ixx="0.0054" iyy="0.0054" izz="0.0054" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.025 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.05" length="0.13"/></geometry></collision>
  </link>

  <joint name="arm_3_joint" type="revolute">
    <parent link="arm_2_link"/><child link="arm_3_link"/>
    <origin xyz="0.0895 0 -0.0015" rpy="-1.5707963 0 1.5707963"/>
    <axis xyz="0 0 1"/><limit lower="-3.5342917" upper="1.5707963" velocity="2.35" effort="26"/>
    <safety_controller soft_lower_limit="-3.4642917" soft_upper_limit="1.5007963" k_position="20" k_velocity="20"/>
  </joint>
  <link name="arm_3_link">
    <inertial><mass value="1.8"/><inertia ixx="0.0054" iyy="0.0054" izz="0.0054" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.1"/><geometry><cylinder radius="0.05" length="0.2"/></geometry></collision>
  </link>

  <joint name="arm_4_joint" type="revolute">
    <parent link="arm_3_link"/><child link="arm_4_link"/>
    <origin xyz="-0.02 -0.027 -0.222" rpy="-1.5707963 -1.5707963 0"/>
    <axis xyz="0 0 1"/><limit lower="-0.3926991" upper="2.3561945" velocity="2.35" effort="26"/>
    <safety_controller soft_lower_limit="-0.3226991" soft_upper_limit="2.2861945" k_position="20" k_velocity="20"/>
  </joint>
  <link name="arm_4_link">
    <inertial><mass value="1.2"/><inertia ixx="0.0036" iyy="0.0036" izz="0.0036" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.027"/><geometry><cylinder radius="0.05" length="0.11"/></geometry></collision>
    <collision><origin xyz="-0.087 0.02 0.027" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.045" length="0.15"/></geometry></collision>
  </link>

  <joint name="arm_5_joint" type="revolute">
    <parent link="arm_4_link"/><child link="arm_5_link"/>
    <origin xyz="-0.162 0.02 0.027" rpy="1.5707963 -1.5707963 -1.5707963"/>
    <axis xyz="0 0 1"/><limit lower="-2.0943951" upper="2.0943951" velocity="1.95" effort="3"/>
    <safety_controller soft_lower_limit="-2.0743951" soft_upper_limit="2.0743951" k_position="20" k_velocity="20"/>
  </joint>
  <link name="arm_5_link">
    <inertial><mass value="0.9"/><inertia ixx="0.0027" iyy="0.0027" izz="0.0027" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.065"/><geometry><cylinder radius="0.04" length="0.13"/></geometry></collision>
  </link>

  <joint name="arm_6_joint" type="revolute">
    <parent link="arm_5_link"/><child link="arm_6_link"/>
    <origin xyz="0 0 0.15" rpy="0 -1.5707963 -1.5707963"/>
    <axis xyz="0 0 1"/><limit lower="-1.4137167" upper="1.4137167" velocity="1.76" effort="6.6"/>
    <safety_controller soft_lower_limit="-1.3937167" soft_upper_limit="1.3937167" k_position="20" k_velocity="20"/>
  </joint>
  <link name="arm_6_link">
    <inertial><mass value="0.3"/><inertia ixx="0.0009" iyy="0.0009" izz="0.0009" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.042"/></geometry></collision>
  </link>

  <joint name="arm_7_joint" type="revolute">
    <parent link="arm_6_link"/><child link="arm_7_link"/>
    <origin xyz="0 0 0" rpy="1.5707963 0 1.5707963"/>
    <axis xyz="0 0 1"/><limit lower="-2.0943951" upper="2.0943951" velocity="1.76" effort="6.6"/>
    <safety_controller soft_lower_limit="-2.0743951" soft_upper_limit="2.0743951" k_position="20" k_velocity="20"/>
  </joint>
  <link name="arm_7_link">
    <inertial><mass value="0.2"/><inertia ixx="0.0006" iyy="0.0006" izz="0.0006" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.052"/><geometry><cylinder radius="0.03" length="0.05"/></geometry></collision>
  </link>

  <joint name="arm_tool_joint" type="fixed">
    <parent link="arm_7_link"/><child link="arm_tool_link"/>
    <origin xyz="0 0 0.046" rpy="1.5707963 -1.5707963 3.1415927"/>
  </joint>
  <link name="arm_tool_link">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="wrist_ft_joint" type="fixed">
    <parent link="arm_tool_link"/><child link="wrist_ft_link"/>
    <origin xyz="0.00785 0 0" rpy="1.5707963 0 1.5707963"/>
  </joint>
  <link name="wrist_ft_link">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="wrist_tool_joint" type="fixed">
    <parent link="wrist_ft_link"/><child link="wrist_ft_tool_link"/>
    <origin xyz="0 0 0.012725" rpy="-1.5707963 -1.5707963 0"/>
  </joint>
  <link name="wrist_ft_tool_link">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="gripper_joint" type="fixed">
    <parent link="wrist_ft_tool_link"/><child link="gripper_link"/>
    <origin xyz="0.01 0 0" rpy="1.5707963 1.5707963 -1.5707963"/>
  </joint>
  <link name="gripper_link">
    <inertial><mass value="0.8"/><inertia ixx="0.0024" iyy="0.0024" izz="0.0024" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.05"/><geometry><box size="0.13 0.075 0.1"/></geometry></collision>
  </link>

  <joint name="gripper_left_finger_joint" type="prismatic">
    <parent link="gripper_link"/><child link="gripper_left_finger_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/><limit lower="0" upper="0.045" velocity="0.05" effort="16"/>
    <safety_controller soft_lower_limit="0.001" soft_upper_limit="0.044" k_position="20" k_velocity="20"/>
  </joint>
  <link name="gripper_left_finger_link">
    <inertial><mass value="0.1"/><inertia ixx="0.0003" iyy="0.0003" izz="0.0003" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.007 0 -0.16"/><geometry><box size="0.014 0.04 0.12"/></geometry></collision>
  </link>

  <joint name="gripper_right_finger_joint" type="prismatic">
    <parent link="gripper_link"/><child link="gripper_right_finger_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/><limit lower="0" upper="0.045" velocity="0.05" effort="16"/>
    <safety_controller soft_lower_limit="0.001" soft_upper_limit="0.044" k_position="20" k_velocity="20"/>
  </joint>
  <link name="gripper_right_finger_link">
    <inertial><mass value="0.1"/><inertia ixx="0.0003" iyy="0.0003" izz="0.0003" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.007 0 -0.16"/><geometry><box size="0.014 0.04 0.12"/></geometry></collision>
  </link>

  <joint name="gripper_grasping_frame_joint" type="fixed">
    <parent link="gripper_link"/><child link="gripper_grasping_frame"/>
    <origin xyz="0 0 -0.12" rpy="-1.5707963 1.5707963 0"/>
  </joint>
  <link name="gripper_grasping_frame">
    <inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
</robot>
